"""Writes the page as Markdown and as HTML, and its figures as JSON."""

import json
import re
import textwrap
from html import escape
from pathlib import Path
from string import Template

from reproduction.page import Block, Bullets, Chart, Figures, Heading, Section, Table, percent, quantity

TITLE = "Published figures beside simulated ones"
INTRODUCTION = (
    "`scripts/reproduce` writes this page from the sweeps in [studies](studies). Every simulated figure and every "
    "verdict comes from that run. [docs/papers.md](../../docs/papers.md) gives the sources and the rules."
)
NO_BREAK = "\N{NO-BREAK SPACE}"

Plain = str | Heading | Bullets | Table | Chart


def figure_blocks(figures: Figures) -> list[Plain]:
    """A table, and under it each distinct reason once, by number."""
    reasons = list(dict.fromkeys(figure.reason for figure in figures.rows if not figure.reached))
    rows = [
        [
            figure.name,
            quantity(figure.published, figure.unit),
            quantity(figure.simulated, figure.unit),
            percent(figure.difference),
            figure.verdict if figure.reached else f"**{figure.verdict}** ({reasons.index(figure.reason) + 1})",
        ]
        for figure in figures.rows
    ]
    table = Table(["Figure", "Published", "Simulated", "Difference", "Verdict"], rows)
    notes = [f"({number}) {reason or 'No reason is known.'}" for number, reason in enumerate(reasons, 1)]
    return [table, "Likely reasons:", Bullets(notes)] if notes else [table]


def plain_blocks(blocks: list[Block]) -> list[Plain]:
    return [plain for block in blocks for plain in (figure_blocks(block) if isinstance(block, Figures) else [block])]


def wrapped(text: str, first: str = "") -> str:
    """A range stays on one line, so that a search for it as the project's README quotes it succeeds."""
    indent = " " * len(first)
    text = re.sub(r"(\d\S?) to (?=-?\d)", rf"\1{NO_BREAK}to{NO_BREAK}", text)
    return textwrap.fill(
        text, 120, initial_indent=first, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    ).replace(NO_BREAK, " ")


def markdown_block(block: Plain) -> str:
    match block:
        case Heading(text):
            return f"### {text}"
        case Bullets(items):
            return "\n".join(wrapped(item, "- ") for item in items)
        case Table(head, rows):
            rule = ["---"] + ["--:"] * (len(head) - 1)
            return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, rule, *rows])
        case Chart(name, title, _):
            return f"![{title}](charts/{name}.svg)"
    return wrapped(block)


def inline_html(text: str) -> str:
    text = re.sub(r"`(.+?)`", r"<code>\1</code>", escape(text))
    text = re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", text)
    return re.sub(r"\[(.+?)\]\((.+?)\)", r'<a href="\2">\1</a>', text)


def elements(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{inline_html(text)}</{tag}>" for text in texts)


def html_block(block: Plain) -> str:
    match block:
        case Heading(text):
            return elements("h3", [text])
        case Bullets(items):
            return f"<ul>{elements('li', items)}</ul>"
        case Table(head, rows):
            lines = [elements("th", head), *(elements("td", row) for row in rows)]
            return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"
        case Chart(_, _, svg):
            return svg
    return elements("p", [block])


def figures_json(sections: list[Section]) -> str:
    rows = [
        {
            "section": section.title,
            "name": figure.name,
            "unit": figure.unit,
            "published": round(figure.published, 4),
            "simulated": round(figure.simulated, 4),
            "difference": round(figure.difference, 4) + 0,
            "verdict": figure.verdict,
        }
        for section in sections
        for figure in section.figures
    ]
    return '{"format": 1, "figures": [\n' + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]}\n"


def page_files(sections: list[Section]) -> dict[str, str]:
    """By path from the page's folder."""
    opening: list[Plain] = [INTRODUCTION, Bullets([f"{section.title}. {section.summary}" for section in sections])]
    markdown = [f"# {TITLE}", *map(markdown_block, opening)]
    html = [elements("h1", [TITLE]), *map(html_block, opening)]
    files = {"figures.json": figures_json(sections)}
    for section in sections:
        blocks = plain_blocks(section.blocks)
        markdown += [f"## {section.title}", *map(markdown_block, blocks)]
        html += [elements("h2", [section.title]), *map(html_block, blocks)]
        files |= {f"charts/{block.name}.svg": block.svg for block in blocks if isinstance(block, Chart)}
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    files["README.md"] = "\n\n".join(markdown) + "\n"
    files["report.html"] = template.substitute(title=TITLE, body="\n".join(html))
    return files
