"""A saved model's predictions for the rows of a table."""

from typing import Any

import numpy as np
import pandas as pd

from volery.errors import InputError
from volery.fitting.model_file import ModelFile
from volery.tables import Table
from volery.tables.table import folded


def predictions(model: ModelFile, network: Any, table: Table) -> tuple[pd.DataFrame, list[str]]:
    """The table with its predictions in further columns, and sentences about them."""
    inputs = np.column_stack([table.numbers(name) for name in _columns(model, table)])
    complete = np.asarray(~np.isnan(inputs).any(axis=1))
    rows, inputs = table.frame.index[complete], inputs[complete]
    added = {f"predicted {model.target}": network.predict(inputs) if len(rows) else []}
    if hasattr(network, "classes_"):
        chances = network.predict_proba(inputs).T if len(rows) else [[]] * len(network.classes_)
        added |= {f"probability of {c}": p for c, p in zip(network.classes_, chances, strict=True)}
    frame = table.frame.copy()
    for name, values in added.items():
        while name in frame:
            name += " (new)"
        frame[name] = pd.Series(values, rows)

    notes = [*table.notes, f"Predicted {len(rows):,} of {len(frame):,} rows."]
    if len(gaps := frame.index[~complete]):
        notes.append(
            f"{len(gaps):,} lack an input and are left empty (the first is row {gaps[0]})."
        )
    if len(frame) and (empty := frame.index[-1] - frame.index[0] + 1 - len(frame)):
        notes.append(f"Wholly empty rows are no part of the table; {empty:,} were skipped.")
    for known, values in zip(model.inputs, inputs.T, strict=True):
        if count := np.count_nonzero((values < known.low) | (values > known.high)):
            span = f"{known.low:.6g} to {known.high:.6g}"
            notes.append(f"{count:,} have {known.name} outside its training range, {span}.")
    return frame, notes


def _columns(model: ModelFile, table: Table) -> list[str]:
    names = [table.find(known.name) for known in model.inputs]
    for known, name in zip(model.inputs, names, strict=True):
        if names.count(name) > 1:
            raise InputError(f"{table.name} has one column {name!r} for two of the model's inputs.")
        if known.unit and (unit := table.unit(name)) and folded(unit) != folded(known.unit):
            raise InputError(f"{name!r} is in {unit}, but the model learnt it in {known.unit}.")
    return names
