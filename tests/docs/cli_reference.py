"""Writes docs/cli.md from the commands' own help."""

from pathlib import Path

from typer.main import get_command

from volery.cli import application

PAGE = Path(__file__).parents[2] / "docs" / "cli.md"
OPENING = """# Command line

A command exits with 0 if all went well, 1 if a run or a check failed, 2 if its input was refused,
and 130 after Ctrl-C. `python -m volery` is the same as `volery`, and `volery --version`
prints the version.
"""


def sections(group, parent):
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        context = command.context_class(command, parent, name, terminal_width=100)
        if hasattr(command, "list_commands"):
            yield from sections(command, context)
        else:
            yield f"## `{context.command_path}`\n\n```text\n{command.get_help(context)}\n```\n"


def reference():
    root = get_command(application())
    return "\n".join([OPENING, *sections(root, root.context_class(root, info_name="volery"))])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
