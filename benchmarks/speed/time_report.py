"""`volery report` on a full-sized comparison, from a cold process to the last file."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from timing import Row

import volery

LIMIT = 30.0
OPTIMIZERS = [
    *["mssa", "sspso", "aco", "ssa", "pso", "lshade", "jso", "random"],
    {"name": "pso", "parameters": {"population": 20}},
    {"name": "sspso", "parameters": {"population": 30}},
]
# A run's curves have bounded length, so a larger budget would only make the study slower.
BUDGET = 1_000


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        volery.run(
            volery.Study(
                optimizers=OPTIMIZERS, suites="cec2017", dims=10, runs=51, budget=BUDGET, out=folder
            )
        )
        start = time.perf_counter()
        command = [sys.executable, "-m", "volery", "report", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
    work = "report of 10 optimizers × 29 functions × 51 runs, every figure as PDF and PNG"
    yield Row(work, "the limit", LIMIT, seconds, "s", target=1)
