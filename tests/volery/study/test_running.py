import os
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import volery
from volery import InputError, Problem, Study

BOWL = Problem("bowl", lambda x: ((x - 1) ** 2).sum(), [-5] * 3, 5, optimum=0)
SEED_WITH_ONE_FAULT = 2


@dataclass(frozen=True)
class Faulty:
    """Goes wrong in about half of its runs, unless the file `cure` exists."""

    fault: str
    cure: str = ""

    def search(self, task, rng):
        if rng.random() < 0.5 and not Path(self.cure).is_file():
            if self.fault == "raise":
                raise ValueError("no luck")
            if self.fault == "crash":
                os._exit(1)
            while self.fault == "hang":
                time.sleep(1)
            task.evaluate(task.sample(rng, 1))
            time.sleep(1.2)
        task.evaluate(task.sample(rng, task.budget))


def test_two_workers_give_the_numbers_of_one(study_file, undisturbed, numbers):
    results = volery.run(study_file, jobs=2)
    assert numbers(results) == numbers(volery.load(results.folder)) == undisturbed
    assert results.runs["best"].nunique() == 40


def test_only_what_is_missing_is_run_and_nothing_is_deleted(study_file, volery_cli, tmp_path):
    def run(*flags):
        done = volery_cli("run", study_file.name, "--jobs", 1, "--out", "out", *flags)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.splitlines()[0]

    assert run("--runs", 2) == "4 runs in out, 4 of them new."
    assert run("--runs", 2) == "4 runs in out, 0 of them new."
    assert run("--runs", 3, "-o", "steered", "-o", "pso") == "6 runs in out, 4 of them new."
    before = volery.load("out").runs
    plugin = tmp_path / "steered.py"
    original = plugin.read_text()
    plugin.write_text(original.replace("(10, task.dim)", "(5, task.dim)"))
    assert run("--runs", 2) == "4 runs in out, 2 of them new."
    assert volery.load("out").runs["optimizer"].value_counts().to_dict() == {
        "pso": 3,
        "random": 2,
        "steered": 2,
    }
    everything = volery.load("out", superseded=True).runs
    old = everything[~everything["current"]]
    assert old["best"].tolist() == before.query("optimizer == 'steered'")["best"].tolist()
    plugin.write_text(original)
    assert run("--runs", 2) == "4 runs in out, 0 of them new."


def test_a_run_keeps_its_point_checkpoints_and_series(tmp_path):
    problem = volery.problem("cec2022.f1", 10)
    study = Study(optimizers=["lshade", "aco"], problems=problem, runs=1, out=tmp_path)
    results = volery.run(study, jobs=1)
    solved, unsolved = results.runs.itertuples()
    assert solved.error < 1e-8
    assert solved.reached <= solved.evaluations < unsolved.evaluations == 200_000
    detail = results.details("aco", "cec2022.f1")[1]
    assert problem(detail.x) == unsolved.best == detail.checkpoints[-1, 1]
    assert detail.checkpoints[[0, 5, 15], 0].tolist() == [200, 2000, 200_000]
    assert max(map(len, (detail.trace, detail.diversity, detail.series["agreement"]))) < 150
    again = volery.minimize(problem, None, "aco", 200_000, unsolved.seed)
    assert again.trace.tolist() == detail.trace.tolist()
    assert results.studies[0]["versions"]["numpy"] == np.__version__
    assert results.studies[0]["definition"]["runs"] == 1


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("raise", "ValueError: no luck"),
        ("crash", "worker process died"),
        ("dawdle", "time limit of 1 s."),
        ("hang", "had to be killed"),
    ],
)
def test_a_failed_run_costs_only_itself_and_is_tried_again(tmp_path, fault, reason):
    cure = tmp_path / "cure"
    study = Study(
        optimizers=Faulty(fault, str(cure)),
        problems=BOWL,
        runs=2,
        budget=20,
        seed=SEED_WITH_ONE_FAULT,
        time_limit=1,
        out=tmp_path,
    )
    with pytest.warns(RuntimeWarning, match=f"(?s)1 of 2 runs failed.*{reason}"):
        first = volery.run(study, jobs=1).runs
    assert first.loc[first["status"] == "failed", "best"].isna().all()
    cure.touch()
    second = volery.run(study, jobs=1).runs
    assert second["status"].tolist() == ["ok", "ok"]
    kept = first["status"] == "ok"
    assert second.loc[kept, "seconds"].tolist() == first.loc[kept, "seconds"].tolist()


def test_the_command_reports_failures_and_exits_non_zero(study_file, volery_cli, monkeypatch):
    monkeypatch.setenv("STEERED_PAUSE", "not a number")
    done = volery_cli("run", study_file, "--jobs", 1)
    assert done.returncode == 1
    assert "20 of 40 runs failed" in done.stderr
    assert "1. random" in done.stdout


def test_a_dry_run_counts_and_writes_nothing(study_file, volery_cli, monkeypatch):
    done = volery_cli("run", study_file, "--dry-run", "--runs", 50_000, "--jobs", 2)
    assert done.stdout.startswith("100,000 runs, 100,000 still to do.\nAbout ")
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--suite cec2022 --dim 30 -o pso", "no dimension 30"),
        ("--suite cec2022 --dim 10 -o pso:popsize=5", "'population'"),
        ("--suite cec2022 --dim 10 -o pso --budget 0", "budget"),
        ("--suite cec2022 --dim 10 -o pso --jobs 0", "jobs"),
        ("--suite cec2022 --dim 10 -o pso --out study.toml/results", "Cannot write"),
        ("--suite cec2022", "Give a study file"),
        ("missing.toml", "Cannot read the study file"),
    ],
)
def test_bad_flags_get_one_message_before_any_work(study_file, volery_cli, flags, message):
    done = volery_cli("run", *flags.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert not Path("results").exists()


def test_what_cannot_reach_a_worker_is_refused(tmp_path):
    lock = threading.Lock()
    study = Study(optimizers="pso", problems=Problem("locked", lambda x: lock, [0], 1))
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        volery.run(study, out=tmp_path)
