"""Side-by-side timing, and the rows of the table that it fills."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

PEERS = 'pip install ".[peers]", where there is a wheel for this processor'


@dataclass(frozen=True)
class Row:
    """One comparison. `ratio` is the peer's cost over ours, so more is better."""

    work: str
    peer: str
    theirs: float
    ours: float
    unit: str
    target: float | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def __str__(self) -> str:
        verdict = ""
        if self.target is not None:
            verdict = f"{self.target:.3g}× {'met' if self.ratio >= self.target else '**missed**'}"
        theirs, ours, ratio = map(_figure, (self.theirs, self.ours, self.ratio))
        cells = [self.work, self.peer, theirs, ours, self.unit, f"{ratio}×", verdict]
        return f"| {' | '.join(cells)} |"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def measure(part: str) -> tuple[list[Row], str | None]:
    """A part's rows, up to the first that needs a peer which is missing, and that peer's name."""
    rows = []
    try:
        for row in import_module(f"time_{part}").rows():
            rows.append(row)
    except ModuleNotFoundError as error:
        return rows, error.name
    return rows, None


def side_by_side(
    *jobs: Callable[[], object], rounds: int = 3, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """The least seconds of each job, run once to warm up and then in turns."""
    least = [float("inf")] * len(jobs)
    for turn in range(rounds + 1):
        for place, job in enumerate(jobs):
            start = clock()
            job()
            if turn:
                least[place] = min(least[place], clock() - start)
    return least
