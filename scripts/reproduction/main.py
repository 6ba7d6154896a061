"""The command line."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from reproduction import ablations, adapipe, fair, headline, hybridiff, pulse_table, traffic
from reproduction.cases import deeper_cases, sized_cases
from reproduction.page import Section
from reproduction.render import page_files
from reproduction.simulator import PROJECT, RESULTS, SimulationError, Simulator


def sections(simulator: Simulator) -> list[Section]:
    cases = sized_cases(simulator)
    deeper = deeper_cases(simulator, cases)
    return [
        traffic.section(simulator, cases, deeper),
        pulse_table.section(simulator, cases),
        ablations.section(simulator),
        headline.section(simulator, cases, deeper),
        fair.section(simulator, cases + deeper),
        adapipe.section(simulator),
        hybridiff.section(simulator),
    ]


def stale_files(files: dict[str, str], folder: Path) -> list[str]:
    return [
        name
        for name, text in files.items()
        if not (folder / name).is_file() or (folder / name).read_text(encoding="utf-8") != text
    ]


def write_files(files: dict[str, str], folder: Path) -> None:
    for name, text in files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.new")
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)


def built_program() -> Path:
    if subprocess.run([PROJECT / "scripts" / "run", "--version"], stdout=sys.stderr, check=False).returncode != 0:
        raise SimulationError("the build failed")
    return PROJECT / "build" / "bubblesim"


def main(description: str | None) -> int:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the page is out of date")
    parser.add_argument("--out", type=Path, default=RESULTS, metavar="DIR", help="default: results/reproduce")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each sweep's study, results and report here")
    parser.add_argument("--program", type=Path, metavar="FILE", help="the bubblesim to run (default: build one)")
    arguments = parser.parse_args()
    if arguments.program and not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; leave --program out to build one")
    try:
        program = arguments.program or built_program()
        with tempfile.TemporaryDirectory() as scratch:
            work = arguments.keep or Path(scratch)
            files = page_files(sections(Simulator(program.resolve(), work.resolve())))
        if not arguments.check:
            write_files(files, arguments.out)
            print(f"Wrote {arguments.out / 'README.md'}, and the same page as report.html")
        elif stale := stale_files(files, arguments.out):
            print(f"Out of date in {arguments.out}: {', '.join(stale)}; run scripts/reproduce", file=sys.stderr)
            return 1
    except (SimulationError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
