import gzip

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from volery import InputError
from volery.analysis import Report, export_results

STATISTICS = "cec2022-d10-statistics"
LONG = (
    "algorithm,function,dim,run,error\nA,1,10,1,0.5\nA,1,10,2,1.25\nB,1,10,1,1e-9\nB,1,10,2,3.5\n"
)


@pytest.fixture(scope="module")
def exported(results, tmp_path_factory):
    return export_results(results, tmp_path_factory.mktemp("out"))


def sheet(file, rows=14, runs=3, between=" "):
    file.parent.mkdir(exist_ok=True)
    np.savetxt(file, np.outer(np.arange(rows, 0, -1), np.arange(runs) + 0.5), delimiter=between)


def test_the_organisers_format(results, exported):
    numbers = np.loadtxt(exported / "cec2022-budget-12000/mssa_6_10.txt")
    details = results.details("mssa", "cec2022.f6")
    assert numbers.shape == (17, 8)
    np.testing.assert_array_equal(numbers[:16, 2], details[3].checkpoints[:, 1] - 1800)
    assert set(numbers[16]) == {12_000}


def test_solved_runs_are_written_as_the_tolerance(results, exported, awkward):
    (file,) = exported.glob("*/=1+1*_1_10.txt")
    runs = results.runs.query("optimizer == @awkward and problem == 'cec2022.f1'")
    solved = runs["reached"].notna().to_numpy()
    assert solved.any()
    assert set(np.loadtxt(file)[15, solved]) == {1e-8}
    np.testing.assert_array_equal(np.loadtxt(file)[16, solved], runs["reached"][solved])


@pytest.mark.parametrize("part", ["runs.csv", "cec2022-budget-12000"])
def test_an_export_reads_back_the_same(results, exported, part):
    own, back = Report(results).tables, Report(exported / part).tables
    for name in (STATISTICS, "cec2022-d10-score", "ranking"):
        ours, theirs = (t[name].sort_values("optimizer", kind="stable") for t in (own, back))
        assert_frame_equal(*(t.reset_index(drop=True) for t in (ours, theirs)), rtol=1e-12, atol=0)


def test_imports_rank_beside_the_store_unpaired(results, exported):
    report = Report(results, imports=exported / "runs.csv", reference="mssa")
    ranks = report.tables["ranking"].set_index("optimizer")["mean rank"]
    assert ranks["mssa"] == ranks["mssa (imported)"]
    tests = report.tables["cec2022-d10-tests"].set_index("against")["test"]
    assert set(tests["mssa (imported)"]) == {"rank-sum"}
    assert "read from runs.csv" in report.methods


def test_official_imports_are_not_pooled_with_a_smaller_budget(results, tmp_path):
    (tmp_path / "theirs.csv").write_text(LONG)
    tables = Report(results, imports=tmp_path / "theirs.csv").tables
    assert list(tables["cec2022-d10-200000-evaluations-ranking"]["optimizer"]) == ["A", "B"]
    assert (
        len(Report(results, imports=tmp_path / "theirs.csv", budget=12_000).tables[STATISTICS])
        == 10
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cec2022.csv.gz", gzip.compress(LONG.encode(), mtime=0)),
        ("CEC-2022.csv", LONG.replace(",", ";").replace(".", ",").encode()),
        ("cec2022.csv", f"Final errors\n\n{LONG.upper().replace(',1,10', ',F01,10')}".encode()),
    ],
    ids=["gzip", "semicolons", "title"],
)
def test_long_tables_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    table = Report(tmp_path / name).tables[STATISTICS]
    assert table[["optimizer", "budget", "best", "worst"]].to_numpy().tolist() == [
        ["A", 200_000, 0.5, 1.25],
        ["B", 200_000, 0, 3.5],
    ]


@pytest.mark.parametrize("between", [" ", "\t", ",", ", ", ";"])
def test_text_files_with_any_separator(tmp_path, between):
    sheet(tmp_path / "My_DE_5_30.txt", between=between)
    report = Report(tmp_path, suite="CEC2017")
    row = report.tables["cec2017-d30-statistics"].iloc[0]
    assert row[["optimizer", "budget", "runs", "mean"]].tolist() == ["My_DE", 300_000, 3, 1.5]
    assert "cec2017-d30-convergence" in report.figures


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("runs.csv", LONG, "does not say which suite"),
        ("cec2022.csv", LONG.replace("error", "mean"), "no column 'error'"),
        ("cec2022.csv", LONG + "B,1,10,2,4\n", "run 2 of B .* twice"),
        ("cec2022.csv", LONG + "B,1,10,3,oops\n", "row 6 has 'oops'"),
        ("cec2022.csv", LONG + "B,1,,3,4\n", "row 6 has no valid dim"),
        ("cec2022.csv", LONG + "B,13,10,1,4\n", "Unknown problem 'cec2022.f13'"),
        ("cec2013.csv", LONG, "how many evaluations"),
        ("cec2022.csv.gz", LONG, "Cannot unpack"),
        ("cec2022/A_1_10.txt", "1 2\n" * 14, "has 14 rows, but cec2022 has 16"),
        ("cec2022/A_1_10.txt", "1 2\n3\n", "rows differ in length"),
        ("cec2022/A_1_10.txt", "one two\n", "not a table of numbers"),
        (
            "cec2017.csv",
            "algorithm,function,dim,error\n" + "".join(f"A,{n},10,1\n" for n in range(1, 30)),
            "renumbered",
        ),
    ],
    ids=range(12),
)
def test_bad_imports_name_their_cause(tmp_path, name, content, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        Report(tmp_path / name)
