"""The data behind the accuracy figures: bundled, synthetic, and real files from a folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import simulated
from matplotlib.cbook import get_sample_data
from numpy.lib.stride_tricks import sliding_window_view
from sklearn import datasets
from sklearn.model_selection import StratifiedGroupKFold, train_test_split

import volery

# Training inputs, test inputs, training targets, test targets.
Split = list[np.ndarray]
CUBIC_FOOT = 0.3048**3


@dataclass(frozen=True)
class DataSet:
    """`split` takes a seed. A set that was `kept_aside` was first run with the defaults fixed."""

    name: str
    split: Callable[[int], Split]
    kept_aside: bool = False


def _shuffled(inputs: np.ndarray, targets: np.ndarray) -> Callable[[int], Split]:
    return lambda seed: train_test_split(inputs, targets, train_size=0.7, random_state=seed)


def _in_order(table: np.ndarray, train_size: float = 0.7) -> Callable[[int], Split]:
    inputs, targets = table[:, :-1], table[:, -1]
    return lambda seed: train_test_split(inputs, targets, train_size=train_size, shuffle=False)


def _drawn(make: Callable[..., tuple], rows: int, **options: float) -> Callable[[int], Split]:
    def split(seed: int) -> Split:
        inputs, targets = make(rows + 2000, random_state=100 + seed, **options)
        return train_test_split(inputs, targets, train_size=rows, random_state=seed)

    return split


def _bundled(name: str) -> tuple[np.ndarray, np.ndarray]:
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def regression(folder: Path | None) -> Iterator[DataSet]:
    wine = _bundled("wine")[0]
    yield DataSet("diabetes", _shuffled(*_bundled("diabetes")))
    yield DataSet("wine: alcohol from the rest", _shuffled(wine[:, 1:], wine[:, 0]))
    yield DataSet("Friedman 1 (synthetic)", _drawn(datasets.make_friedman1, 500, noise=1))
    yield DataSet("Friedman 2 (synthetic)", _drawn(datasets.make_friedman2, 200, noise=125))
    yield DataSet("Friedman 3 (synthetic)", _drawn(datasets.make_friedman3, 500, noise=0.1))
    linear = _drawn(datasets.make_regression, 300, n_features=20, noise=30)
    yield DataSet("linear (synthetic)", linear)
    yield DataSet("sparse (synthetic)", _drawn(datasets.make_sparse_uncorrelated, 500))
    yield DataSet("S-curve (synthetic)", _drawn(datasets.make_s_curve, 2000, noise=0.1))
    if folder:
        yield DataSet("Oga sea level", _in_order(_months(folder / "sea-level/1264.rlrdata"), 200))
        yield DataSet("Mera sea level", _in_order(_months(folder / "sea-level/359.rlrdata"), 200))
        for name, table in _rivers(folder):
            yield DataSet(name, _in_order(table))
    aside = partial(DataSet, kept_aside=True)
    yield aside(
        "coast: height from place", _drawn(partial(_terrain, "topobathy.npz", "topo"), 1000)
    )
    hills = partial(_terrain, "jacksboro_fault_dem.npz", "elevation")
    yield aside("hills: height from place", _drawn(hills, 2000))
    potentials = np.fromfile(get_sample_data("membrane.dat", asfileobj=False), np.float32)
    windows = sliding_window_view(potentials.astype(float), 9)[-2000:]
    yield aside("membrane potential from 8 lags", _in_order(windows))
    yield aside("Ishigami (synthetic)", _drawn(simulated.ishigami, 500, noise=0.5))
    yield aside("Franke (synthetic)", _drawn(simulated.franke, 300, noise=0.05))
    yield aside("borehole (synthetic)", _drawn(simulated.borehole, 200, noise=2))
    yield aside("Mackey–Glass (synthetic)", _in_order(simulated.mackey_glass(), 500))
    if folder:
        yield aside("Brest sea level", _in_order(_months(folder / "sea-level/1.rlrdata"), 200))


def floods(folder: Path) -> Iterator[DataSet]:
    """Every test flow is larger than any in training."""
    for name, table in _rivers(folder):
        yield DataSet(name, _in_order(table[np.argsort(table[:, -1])], 0.9))


def classification(folder: Path | None) -> Iterator[DataSet]:
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield DataSet(name.replace("_", " "), _shuffled(*_bundled(name)))
    clusters = partial(datasets.make_classification, n_informative=10, n_classes=3)
    quantiles = partial(_drawn, lambda n, **k: datasets.make_gaussian_quantiles(n_samples=n, **k))
    yield DataSet("moons (synthetic)", _drawn(datasets.make_moons, 200, noise=0.25))
    yield DataSet("circles (synthetic)", _drawn(datasets.make_circles, 500, noise=0.1))
    yield DataSet("clusters (synthetic)", _drawn(clusters, 1000))
    yield DataSet("Gaussian quantiles (synthetic)", quantiles(2000, n_features=5))
    if folder:
        yield DataSet("hydraulic pump leak", partial(_pump_fold, folder))
    aside = partial(DataSet, kept_aside=True)
    yield aside("coast: land or sea", _drawn(_land_or_sea, 1000))
    yield aside("Hastie 10.2 (synthetic)", _drawn(datasets.make_hastie_10_2, 2000))
    yield aside("spirals (synthetic)", _drawn(simulated.spirals, 500, noise=0.7))
    blobs = _drawn(datasets.make_blobs, 300, n_features=8, centers=6, cluster_std=7)
    yield aside("overlapping blobs (synthetic)", blobs)


def _terrain(file: str, key: str, rows: int, random_state: int) -> simulated.Data:
    """Random cells of a grid of real heights that matplotlib ships."""
    heights = get_sample_data(file)[key]
    cells = np.random.default_rng(random_state).choice(heights.size, rows, replace=False)
    return np.column_stack(np.unravel_index(cells, heights.shape)), heights.flat[cells] * 1.0


def _land_or_sea(rows: int, random_state: int) -> simulated.Data:
    places, heights = _terrain("topobathy.npz", "topo", rows, random_state)
    return places, heights > 0


def _months(file: Path) -> np.ndarray:
    """The last 300 complete windows of 12 months and the next."""
    levels = pd.read_csv(file, sep=";", header=None, na_values=[-99999])[1].to_numpy(float)
    windows = sliding_window_view(levels, 13)
    return windows[~np.isnan(windows).any(axis=1)][-300:]


def _rivers(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Gaugings in time order; the last two columns are velocity, and discharge in m³/s."""

    def flowing(table: pd.DataFrame, columns: list[str], unit: float) -> np.ndarray:
        values = table[columns].dropna().to_numpy(float)
        values = values[(values[:, -2:] > 0).all(axis=1)]
        values[:, -1] *= unit
        return values

    skagit = volery.read_table(folder / "river/skagit-12200500-gaugings.csv")
    columns = ["gage_height_va", "chan_area", "chan_velocity", "discharge_va"]
    yield "Skagit River", flowing(skagit.sort_values("DateTime"), columns, CUBIC_FOOT)
    creek = volery.read_table(folder / "river/thompsons-creek-16396-15min.csv")
    columns = ["Depth (ft)", "Area (ft²)", "Velocity (mean) (ft/s)", "Flow (ft³/s)"]
    yield "Thompsons Creek", flowing(creek, columns, CUBIC_FOOT)
    ana = volery.read_table(folder / "messy/ana-37340000-gaugings.csv")
    columns = ["Cota", "AreaMolhada", "VelMedia", "Vazao"]
    ana = ana.dropna(subset=columns).sort_values(["Data", "NivelConsistencia"])
    yield "ANA 37340000", flowing(ana.drop_duplicates("Data", keep="last"), columns, 1)
    brook = volery.read_table(folder / "river/alewife-brook-01103025-15min.rdb")
    columns = ["66065_00065", "66067_72255", "168619_00060"]
    yield "Alewife Brook", flowing(brook, columns, CUBIC_FOOT)


def _pump_fold(folder: Path, seed: int) -> Split:
    table = pd.read_csv(folder / "leak/hydraulic-pump-leak-features.csv")
    inputs, labels = table.filter(regex="_(mean|std)$").to_numpy(), table["leak_class"].to_numpy()
    train, test = list(StratifiedGroupKFold(5).split(inputs, labels, table["run"]))[seed % 5]
    return [inputs[train], inputs[test], labels[train], labels[test]]
