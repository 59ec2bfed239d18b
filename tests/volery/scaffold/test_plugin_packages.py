"""The example plugin and a freshly written one are really installed, offline."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "plugins" / "example"
BY_ENTRY_POINT = """
import sys, pytest, volery

for name in ("cloud", "my-idea"):
    assert sys.argv[1] in sys.modules[type(volery.optimizer(name)).__module__].__file__
    assert volery.minimize(volery.problem("ridge", 3), optimizer=name, budget=90).nfev == 90
assert [problem.name for problem in volery.suite("fits")] == ["fits.decay", "fits.wave"]
for folder in sys.argv[2:]:
    assert pytest.main([folder, "-q", "-p", "no:cacheprovider"]) == 0
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def test_both_packages_install_register_and_pass_their_own_tests(volery_cli, tmp_path):
    assert volery_cli("new-plugin", "my-idea").returncode == 0
    site, packages = tmp_path / "site", [EXAMPLE, tmp_path / "my-idea"]
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]
    python("-m", "pip", "install", *offline, "--target", site, *packages)
    python("-c", BY_ENTRY_POINT, site, *packages, env={**os.environ, "PYTHONPATH": str(site)})


@pytest.mark.parametrize("name", ["2fast", "my idea", "../up", "a.b", "idée", "pso", "plugins", ""])
def test_a_bad_name_is_refused_and_nothing_is_written(name, volery_cli, tmp_path):
    done = volery_cli("new-plugin", name)
    assert done.returncode == 2
    assert repr(name) in done.stderr
    assert not any(tmp_path.iterdir())


def test_an_existing_folder_is_left_alone(volery_cli, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "README.md").write_text("precious")
    assert "already exists" in volery_cli("new-plugin", "mine").stderr
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["precious"]
