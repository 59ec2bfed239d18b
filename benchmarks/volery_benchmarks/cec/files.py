"""The organisers' shifts, matrices and permutations, from the files that opfunu installs."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from volery.arrays import Floats, Ints
from volery.errors import InputError


@dataclass(frozen=True)
class Files:
    """The data of one function in one dimension. Each component `k` has its own."""

    year: int
    number: int
    dim: int

    def shift(self, k: int) -> Floats:
        return self._lines(f"shift_data_{self.number}.txt", k, 1)[0, : self.dim]

    def matrix(self, k: int) -> Floats:
        return self._lines(f"M_{self.number}_D{self.dim}.txt", k * self.dim, self.dim)

    def order(self, k: int) -> Ints:
        runs = self._lines(f"shuffle_data_{self.number}_D{self.dim}.txt", 0, None)
        return runs.ravel()[k * self.dim : (k + 1) * self.dim].astype(np.int64) - 1

    def _lines(self, name: str, first: int, count: int | None) -> Floats:
        # Importing opfunu takes long and fails without pkg_resources, so it is only located.
        package = find_spec("opfunu")
        if package is None or package.origin is None:
            raise InputError("The CEC suites read their data from opfunu: pip install opfunu")
        path = Path(package.origin).parent / "cec_based" / f"data_{self.year}" / name
        with path.open() as text:
            return np.loadtxt(text, skiprows=first, max_rows=count, ndmin=2)
