"""`volery new-plugin`."""

from typing import Annotated

import typer


def command(
    name: Annotated[str, typer.Argument(help="The optimizer's name, and the new folder's.")],
) -> None:
    """Write an installable plugin package, with an optimizer and a passing test."""
    from volery.scaffold import write_plugin

    source = write_plugin(name)
    typer.echo(
        f"Your optimizer is in {source}. Next:\n\n"
        f'    pip install -e "./{name}[test]"\n'
        f"    pytest {name}\n"
        f"    volery check {name}"
    )
