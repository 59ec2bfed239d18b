"""Several methods on one split, each over the same seeds."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from volery.fitting.dataset import Dataset, Fold
from volery.fitting.metrics import scores
from volery.neural.estimators import SwarmMLPClassifier, SwarmMLPRegressor

PLAIN = "BP"
RANDOM = "random-BP"
SECONDS = "fit (s)"


@dataclass(frozen=True)
class Method:
    """A `network` to fit for each seed, or a `rule` that gives a fold's predictions once.

    Its difference from each of its `rivals` is tested for significance.
    """

    name: str
    network: Any = None
    rule: Callable[[Fold], NDArray[Any]] | None = None
    rivals: tuple[str, ...] = ()


@dataclass
class Outcome:
    """For each seed: the pooled predictions, their scores, and the first fold's fitted network."""

    method: Method
    predictions: list[NDArray[Any]] = field(default_factory=list)
    records: list[dict[str, float]] = field(default_factory=list)
    networks: list[Any] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.method.name

    @property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame(self.records)

    def median(self, metric: str) -> float:
        return float(self.scores[metric].median())

    def typical(self, metric: str) -> NDArray[Any]:
        """The predictions of the seed whose score is the median."""
        order = np.argsort(self.scores[metric].to_numpy())
        return self.predictions[int(order[len(order) // 2])]


def deciding_metric(dataset: Dataset) -> str:
    return "macro F1" if dataset.classify else "RMSE"


def network(dataset: Dataset, **settings: Any) -> Any:
    return (SwarmMLPClassifier if dataset.classify else SwarmMLPRegressor)(**settings)


def started_networks(dataset: Dataset, starts: dict[str, Any], **settings: Any) -> list[Method]:
    """Plain BP, BP from each optimizer by its label, and BP from as long a random search."""
    swarms = {f"{label}-BP": optimizer for label, optimizer in starts.items()}
    rivals = {PLAIN: (), RANDOM: (PLAIN,)}
    return [
        Method(
            name,
            network(dataset, **settings, optimizer=optimizer),
            rivals=rivals.get(name, (PLAIN, RANDOM)),
        )
        for name, optimizer in {PLAIN: None, RANDOM: "random", **swarms}.items()
    ]


def linear_model(dataset: Dataset) -> Method:
    """Least squares, or logistic regression."""

    def rule(fold: Fold) -> NDArray[Any]:
        last = LogisticRegression(max_iter=2000) if dataset.classify else LinearRegression()
        model = make_pipeline(StandardScaler(), last)
        model.fit(dataset.inputs[fold.train], dataset.target[fold.train])
        return np.asarray(model.predict(dataset.inputs[fold.test]))

    return Method("linear", rule=rule)


def compare(
    dataset: Dataset, methods: Sequence[Method], seeds: Sequence[int]
) -> dict[str, Outcome]:
    outcomes = {method.name: Outcome(method) for method in methods}
    # Seed by seed, so that a bad setting of any method shows at once.
    jobs = [(m, seed) for seed in seeds for m in methods if m.rule is None or seed == seeds[0]]
    screen = Console(stderr=True)
    for method, seed in track(
        jobs, "Fitting", console=screen, transient=True, disable=not screen.is_terminal
    ):
        _run(dataset, outcomes[method.name], seed)
    return outcomes


def _run(dataset: Dataset, outcome: Outcome, seed: int) -> None:
    method, parts, start = outcome.method, [], time.perf_counter()
    for fold in dataset.folds:
        if method.rule is not None:
            parts.append(method.rule(fold))
            continue
        model = clone(method.network).set_params(random_state=seed)
        model.fit(dataset.inputs[fold.train], dataset.target[fold.train])
        if not parts:
            outcome.networks.append(model)
        parts.append(model.predict(dataset.inputs[fold.test]))
    seconds = (time.perf_counter() - start) / len(dataset.folds)
    outcome.predictions.append(np.concatenate(parts))
    outcome.records.append(scores(dataset.measured, outcome.predictions[-1]) | {SECONDS: seconds})
