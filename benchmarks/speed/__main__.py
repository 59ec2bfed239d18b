"""Time Volery beside its peers: `python benchmarks/speed [PART ...]`.

Each part is a file `time_PART.py` with a function `rows()`, and runs in a process of its own.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from timing import PEERS, measure

PARTS = sorted(file.stem.removeprefix("time_") for file in Path(__file__).parent.glob("time_*.py"))


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"Unknown part {unknown.pop()!r}. Choose from {', '.join(PARTS)}.")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    print("| work | peer | theirs | ours | unit | ratio | target |")
    print("|---|---|--:|--:|---|--:|---|")
    for part in parts or PARTS:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows, missing = process.submit(measure, part).result()
        for row in rows:
            print(row, flush=True)
        if missing:
            print(f"| rest of {part} | {missing} is not installed ({PEERS}) | | | | | |")


if __name__ == "__main__":
    main(sys.argv[1:])
