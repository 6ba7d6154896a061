"""Simulates the experiments of PULSE, AdaPipe and Hybridiff, and writes results/reproduce.

Example: scripts/reproduce --keep build/sweeps
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from reproduction import ablations, adapipe, hybridiff, overview, settings, speed_up, throughput, traffic
from reproduction.cases import SD2, TABLE, case_of, simulated_case
from reproduction.render import page_files
from reproduction.simulator import PROJECT, RESULTS, SimulationError, Simulator

# The charts and the HTML show the same figures, and their bytes differ between versions of the libraries.
COMPARED = (".md", ".json")


def all_files(simulator: Simulator) -> dict[str, str]:
    cases = [simulated_case(simulator, row) for row in TABLE]
    study = speed_up.simulate(simulator, case_of(cases, "V100", SD2))
    zero2_claim = throughput.zero2_claim(simulator, cases)
    details = [
        speed_up.page(study),
        traffic.page(simulator, cases),
        settings.page(cases),
        throughput.page(simulator, cases, zero2_claim),
        ablations.page(simulator),
        adapipe.page(simulator),
        hybridiff.page(simulator),
    ]
    return page_files(overview.page(cases, study, zero2_claim, details), details)


def stale_files(files: dict[str, str], folder: Path) -> list[str]:
    return [
        name
        for name, text in files.items()
        if not (folder / name).is_file()
        or (name.endswith(COMPARED) and (folder / name).read_text(encoding="utf-8") != text)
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


def main() -> int:
    parser = argparse.ArgumentParser(
        "scripts/reproduce", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is out of date")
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
            files = all_files(Simulator(program.resolve(), work.resolve()))
        if not arguments.check:
            write_files(files, arguments.out)
            print(f"Wrote {arguments.out / 'README.md'}, the pages that it links to, and all of them as report.html")
        elif stale := stale_files(files, arguments.out):
            print(f"Out of date in {arguments.out}: {', '.join(stale)}; run scripts/reproduce", file=sys.stderr)
            return 1
    except (SimulationError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
