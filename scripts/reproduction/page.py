"""A page, and the pieces of Markdown that it is made of."""

import textwrap
from dataclasses import dataclass, field

from reproduction.figures import Figure, percent


@dataclass(frozen=True)
class Page:
    """`name` is that of its file, and `summary` its line on the first page. `blocks` are paragraphs or Markdown."""

    name: str
    title: str
    summary: str
    blocks: list[str]
    figures: list[Figure] = field(default_factory=list)
    charts: dict[str, str] = field(default_factory=dict)  # SVG text, by file name.

    @property
    def markdown(self) -> str:
        blocks = [block if "\n" in block else wrapped(block) for block in self.blocks if block]
        return "\n\n".join([f"# {self.title}", *(block.rstrip() for block in blocks)]) + "\n"


def wrapped(text: str, first: str = "") -> str:
    indent = " " * len(first)
    return textwrap.fill(
        text, 120, initial_indent=first, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def bullets(*items: str) -> str:
    return "".join(wrapped(item, "- ") + "\n" for item in items if item)


def command(*lines: str) -> str:
    return "```sh\n" + " \\\n  ".join(lines) + "\n```"


def table(head: list[str], rows: list[list[str]], align: str = "") -> str:
    """`align` has an l or an r for each column. By default all but the first hold figures, and are flush right."""
    rule = ["---" if side == "l" else "--:" for side in align or "l".ljust(len(head), "r")]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [head, rule, *rows])


def verdict(figure: Figure) -> str:
    return figure.verdict if figure.reached else f"**{figure.verdict}**"


def figure_table(figures: list[Figure]) -> str:
    """Under the table, each distinct reason stands once, by number."""
    reasons = list(dict.fromkeys(figure.reason for figure in figures if not figure.reached))
    rows = [
        [
            figure.name,
            figure.published_text,
            figure.simulated_text,
            percent(figure.difference),
            verdict(figure) + ("" if figure.reached else f" ({reasons.index(figure.reason) + 1})"),
        ]
        for figure in figures
    ]
    notes = "".join(wrapped(reason, f"{number}. ") + "\n" for number, reason in enumerate(reasons, 1))
    return table(["Figure", "Published", "Simulated", "Difference", "Verdict"], rows, "lrrrl") + "\n" + notes
