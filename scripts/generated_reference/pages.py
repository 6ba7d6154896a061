"""docs/flags.md and docs/fields.md."""

import re
from typing import Any

Declaration = dict[str, Any]

FLAGS_OPENING = """# Flags

This page lists every flag, with the text that `--help` gives. `scripts/reference` writes it from the program's
declarations.

A flag of `run`, `compare`, `tune` or `infer`, apart from those for output, is also a key of a [study](sweeps.md) and
can be an axis of its grid. Most can follow a strategy's name, as in `1f1b:skips=direct`, to hold for that strategy
alone. In [Python](python.md) a flag is a keyword, with `_` for `-`. [Input](input.md) gives the units.
"""

FIELDS_OPENING = """# Result fields

With `--json`, the commands `run`, `compare`, `tune`, `infer` and `sweep` print `format`, which is 1, and a list of
`results`. This page lists the fields of a result. `scripts/reference` writes it from the program's declarations.

Times are in seconds and sizes in bytes. A result that was not simulated has null for its figures, and lacks those that
describe the plan. [Tuning](tuning.md#output) and [Sweeps](sweeps.md#output) give what those commands print beside
the results.
"""


def cell(text: str) -> str:
    return text.replace("|", "\\|").replace("\n  ", "<br>")


def help_cell(text: str) -> str:
    return cell(re.sub(r"(?<![\w-])--[a-z][a-z0-9-]*", r"`\g<0>`", text))


def flags_page(commands: dict[str, Declaration]) -> str:
    """A flag stands once for all the commands in which it means the same."""
    sections: dict[str, dict[tuple[str, str], list[str]]] = {}
    homes: dict[tuple[str, str], str] = {}
    lines = [FLAGS_OPENING, "| Command | Answers | Argument |", "|---|---|---|"]
    for name, command in commands.items():
        argument = "; ".join(f"`{cell(one['value'])}`: {help_cell(one['help'])}" for one in command["arguments"])
        lines.append(f"| `{name}` | {cell(command['summary'])} | {argument} |")
        for flag in command["flags"]:
            row = (f"--{flag['name']} {flag['value']}".strip(), flag["help"])
            sections.setdefault(homes.setdefault(row, flag["heading"]), {}).setdefault(row, []).append(name)
    for heading, rows in sections.items():
        lines += ["", f"## {heading}", "", "| Flag | Meaning | Commands |", "|---|---|---|"]
        lines += [
            f"| `{cell(flag)}` | {help_cell(text)} | {', '.join(users)} |" for (flag, text), users in rows.items()
        ]
    return "\n".join(lines) + "\n"


def fields_page(fields: list[Declaration]) -> str:
    lines = [FIELDS_OPENING.rstrip()]
    for scope in dict.fromkeys(field["of"] for field in fields):
        lines += ["", f"## {scope}", "", "| Field | Meaning |", "|---|---|"]
        lines += [f"| `{field['name']}` | {cell(field['meaning'])} |" for field in fields if field["of"] == scope]
    return "\n".join(lines) + "\n"
