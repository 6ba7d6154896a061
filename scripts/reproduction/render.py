"""Writes the pages as Markdown files and as one HTML file, and their figures as JSON."""

import json
import re
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

import markdown

from reproduction.page import Page


def figures_json(pages: list[Page]) -> str:
    rows = [
        {
            "section": page.title,
            "name": figure.name,
            "unit": figure.unit,
            "published": round(figure.published, 4),
            "simulated": round(figure.simulated, 4),
            "difference": round(figure.difference, 4) + 0,
            "verdict": figure.verdict,
            "kind": figure.kind.value,
        }
        for page in pages
        for figure in page.figures
    ]
    return '{"format": 1, "figures": [\n' + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]}\n"


def page_html(page: Page) -> str:
    """Without its title. Links between pages become links within the file, and charts become part of it."""
    text = re.sub(r"\]\(([a-z-]+)\.md\)", r"](#\1)", page.markdown.partition("\n")[2])
    html: str = markdown.markdown(text, extensions=["tables", "fenced_code"])
    for name, svg in page.charts.items():
        html = html.replace(f'src="charts/{name}"', f'src="data:image/svg+xml,{quote(svg)}"')
    return html


def page_files(first: Page, details: list[Page]) -> dict[str, str]:
    """By path from the pages' folder."""
    files = {"figures.json": figures_json(details)}
    for page in [first, *details]:
        files[f"{page.name}.md"] = page.markdown
        files |= {f"charts/{name}": svg for name, svg in page.charts.items()}
    folded = [
        f'<details><summary>{escape(page.title)}</summary><div id="{page.name}">\n{page_html(page)}\n</div></details>'
        for page in details
    ]
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    files["report.html"] = template.substitute(title=escape(first.title), body="\n".join([page_html(first), *folded]))
    return files
