"""From runs to the results section of a paper: statistics, tables, figures and the report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from volery.analysis.exporting import export_results
    from volery.analysis.report import Report, write_report

__all__ = ["Report", "export_results", "write_report"]

# Loaded on first use: the ranking that ends `volery run` must not wait for matplotlib.
_HOMES = {"Report": "report", "write_report": "report", "export_results": "exporting"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
