"""The model file: a fitted network and the columns it needs, as JSON with a version."""

import json
from pathlib import Path
from typing import Any, Literal

import pydantic

from volery.errors import InputError
from volery.fitting.dataset import Dataset
from volery.neural.saving import from_document, to_document
from volery.tables import Table

VERSION = 1
MAX_BYTES = 2**28


class Input(pydantic.BaseModel, strict=True):
    """A column, with the range that it spanned in training."""

    name: str
    unit: str
    low: float
    high: float


class ModelFile(pydantic.BaseModel, strict=True):
    format: Literal["volery-model"] = "volery-model"
    version: int = VERSION
    target: str
    inputs: list[Input]
    network: dict[str, Any]


def model_text(network: Any, dataset: Dataset, table: Table, trained_on: Any) -> str:
    seen = dataset.inputs[trained_on]
    inputs = [
        Input(name=name, unit=table.unit(name), low=values.min(), high=values.max())
        for name, values in zip(dataset.features, seen.T, strict=True)
    ]
    model = ModelFile(target=dataset.target_name, inputs=inputs, network=to_document(network))
    return json.dumps(model.model_dump(), allow_nan=False) + "\n"


def load_model(path: Path) -> tuple[ModelFile, Any]:
    """The file's description of its columns, and the fitted network."""
    try:
        document = json.loads(path.read_bytes()) if path.stat().st_size < MAX_BYTES else None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != "volery-model":
        raise InputError(f"{path} is damaged, or is not a model saved by `volery fit --save`.")
    if (version := document.get("version")) != VERSION:
        raise InputError(
            f"{path} has format version {version!r}, and this Volery reads version {VERSION}. "
            "A newer release may open it."
        )
    try:
        model = ModelFile.model_validate(document)
        network = from_document(model.network)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is damaged at {place}: {first['msg']}.") from None
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if network.n_features_in_ != len(model.inputs):
        raise InputError(f"{path} is damaged: its inputs do not fit its weights.")
    return model, network
