"""The estimators' test scores beside scikit-learn's: `python benchmarks/accuracy [DATA_FOLDER]`."""

import argparse
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import data_sets
import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from volery.neural.estimators import PAPER_RECIPE, SwarmMLPClassifier, SwarmMLPRegressor

SEEDS = range(10)


def scaled(model: Any) -> Any:
    pipeline = make_pipeline(StandardScaler(), model)
    if is_classifier(model):
        return pipeline
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler(), check_inverse=False)


def ours(estimator: type) -> dict[str, Any]:
    return {
        "default": estimator(),
        "default, no search": estimator(optimizer=None),
        "papers' recipe": estimator(**PAPER_RECIPE),
        "papers', no search": estimator(**PAPER_RECIPE, optimizer=None),
    }


def mean_score(model: Any, data: data_sets.DataSet) -> float:
    """Accuracy in percent, or RMSE."""
    scores = []
    for seed in SEEDS:
        inputs, test_inputs, targets, test_targets = data.split(seed)
        seeds = {name: seed for name in model.get_params() if name.endswith("random_state")}
        predicted = clone(model).set_params(**seeds).fit(inputs, targets).predict(test_inputs)
        if is_classifier(model):
            scores.append(100 * np.mean(predicted == test_targets))
        else:
            scores.append(root_mean_squared_error(test_targets, predicted))
    return float(np.mean(scores))


def table(sets: Iterable[data_sets.DataSet], models: dict[str, Any]) -> None:
    """Accuracies; or the first model's RMSE, and the others' as multiples of it."""
    classifies = is_classifier(next(iter(models.values())))

    def line(name: str, rows: object, first: str, others: np.ndarray) -> None:
        cells = [f"{one:.1f}" if classifies else f"{one:#.3g}" for one in others]
        print(f"| {' | '.join([name, str(rows), first, *cells])} |", flush=True)

    print(f"\n| data | rows | {' | '.join(models)} |\n|---|{'--:|' * (len(models) + 1)}")
    scores, kept_aside = [], []
    for data in sets:
        score = np.array([mean_score(model, data) for model in models.values()])
        scores.append(score if classifies else score / score[0])
        kept_aside.append(data.kept_aside)
        name = data.name + " †" * data.kept_aside
        line(name, len(data.split(0)[0]), f"{score[0]:#.3g}".rstrip("."), scores[-1][1:])
    every, aside = np.array(scores), np.array(kept_aside)
    groups = {"without †": every[~aside], "†": every[aside]} if aside.any() else {}
    for name, part in (groups | {"all": every}).items():
        if classifies:
            line(f"**mean, {name}**", "", f"{part[:, 0].mean():.1f}", part[:, 1:].mean(axis=0))
        else:
            line(f"**geometric mean, {name}**", "", "", np.exp(np.log(part[:, 1:]).mean(axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="real files; see docs/networks.md")
    folder = parser.parse_args().folder
    if folder and not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    warnings.simplefilter("ignore", ConvergenceWarning)
    peer = {"MLPRegressor": scaled(MLPRegressor())}
    table(data_sets.regression(folder), peer | ours(SwarmMLPRegressor) | {"ridge": scaled(Ridge())})
    classifiers = {"MLPClassifier": scaled(MLPClassifier()), **ours(SwarmMLPClassifier)}
    classifiers["logistic"] = scaled(LogisticRegression(max_iter=1000))
    table(data_sets.classification(folder), classifiers)
    if folder:
        rivals = {
            "default": SwarmMLPRegressor(),
            "`log_scale=False`": SwarmMLPRegressor(log_scale=False),
            "papers' recipe": SwarmMLPRegressor(**PAPER_RECIPE),
            "MLPRegressor, lbfgs": scaled(MLPRegressor(solver="lbfgs")),
        }
        table(data_sets.floods(folder), peer | rivals)


if __name__ == "__main__":
    main()
