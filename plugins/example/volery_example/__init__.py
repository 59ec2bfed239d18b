"""The hooks. Each thing is named by text, so that it is imported only when it is used."""

from volery import hookimpl


@hookimpl
def volery_optimizers() -> dict[str, str]:
    return {"cloud": "volery_example.cloud:ShrinkingCloud"}


@hookimpl
def volery_problems() -> dict[str, str]:
    return {"ridge": "volery_example.problems:ridge", "fits": "volery_example.problems:FITS"}
