"""Metaheuristic optimizers, correct benchmarks, fair studies and swarm-started networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from volery.errors import InputError, PluginWarning
from volery.hooks import hookimpl

if TYPE_CHECKING:
    from volery import analysis, testing
    from volery.minimizing import minimize
    from volery.neural.estimators import SwarmMLPClassifier, SwarmMLPRegressor
    from volery.parameters import check_parameters, parameter
    from volery.problems import Problem, Protocol, Suite
    from volery.registry import load_plugin, optimizer, optimizers, problem, suite, suites
    from volery.study.definition import Study
    from volery.study.results import Results, load
    from volery.study.running import run
    from volery.tables import read_table
    from volery.task import Optimizer, Task

__all__ = [
    "InputError",
    "Optimizer",
    "PluginWarning",
    "Problem",
    "Protocol",
    "Results",
    "Study",
    "Suite",
    "SwarmMLPClassifier",
    "SwarmMLPRegressor",
    "Task",
    "analysis",
    "check_parameters",
    "hookimpl",
    "load",
    "load_plugin",
    "minimize",
    "optimizer",
    "optimizers",
    "parameter",
    "problem",
    "read_table",
    "run",
    "suite",
    "suites",
    "testing",
]

# Names load on first use, so that `import volery` costs no heavy library.
_HOMES = {
    "minimizing": ["minimize"],
    "neural.estimators": ["SwarmMLPClassifier", "SwarmMLPRegressor"],
    "parameters": ["check_parameters", "parameter"],
    "problems": ["Problem", "Protocol", "Suite"],
    "registry": ["load_plugin", "optimizer", "optimizers", "problem", "suite", "suites"],
    "study.definition": ["Study"],
    "study.results": ["Results", "load"],
    "study.running": ["run"],
    "tables": ["read_table"],
    "task": ["Optimizer", "Task"],
}


def __getattr__(name: str) -> Any:
    if name in ("analysis", "testing"):
        return import_module(f"volery.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("volery")
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"volery.{home}"), name))
    raise AttributeError(f"module 'volery' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
