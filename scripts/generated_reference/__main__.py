"""Writes the manual's lists of flags and fields, and the Python package's types, from the program's declarations."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from . import pages, python_types

PROJECT = Path(__file__).resolve().parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/reference", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    parser.add_argument("--program", default=PROJECT / "scripts/run", metavar="FILE", help="another bubblesim")
    options = parser.parse_args()
    reference = json.loads(subprocess.check_output([options.program, "reference"]))
    commands = {command["name"]: command for command in reference["commands"]}
    files = {
        "docs/flags.md": pages.flags_page(commands),
        "docs/fields.md": pages.fields_page(reference["fields"]),
        "python/bubblesim/keywords.py": python_types.keywords_module(commands),
        "python/bubblesim/fields.py": python_types.fields_module(reference["fields"]),
    }
    for name, text in files.items():
        if not options.check:
            (PROJECT / name).write_text(text, encoding="utf-8")
        elif (PROJECT / name).read_text(encoding="utf-8") != text:
            print(f"{name} is out of date; run scripts/reference", file=sys.stderr)
            return 1
    return 0
