"""Fits the constants in platforms/ to the published measurements, and measures the error on runs left out."""

import argparse
import shutil
import tempfile
from pathlib import Path

from calibration.errors import Evidence, errors_text
from calibration.fits import HARDWARE, STACKS, fit_hardware, fit_stacks
from calibration.held_out import cross_validated, sources_left_out
from calibration.page import page_text, predictions_text
from calibration.program import PROJECT, VALIDATION, Program, published_runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*HARDWARE, *STACKS]
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"fit only these, and measure no error: {', '.join(known)}"
    )
    parser.add_argument("--program", type=Path, help="a script that builds bubblesim and runs it (default scripts/run)")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.names) - set(known)):
        parser.error(f"unknown stack {unknown[0]!r}; choose from {', '.join(known)}")
    names = arguments.names or known
    program = Program(arguments.program or PROJECT / "scripts/run")
    runs = published_runs()
    with tempfile.TemporaryDirectory() as scratch:
        print(f"Fitting {', '.join(names)}", flush=True)
        for name in HARDWARE:
            if name in names:
                fit_hardware(program, name, Path(scratch))
        stack_of = {run: row["stack"] for run, row in program.validate(runs).items()}
        fitted = Path(scratch, "stacks")
        fitted.mkdir()
        fit_stacks(program, stack_of, names, fitted)
        shutil.copytree(fitted, PROJECT / "platforms/stacks", dirs_exist_ok=True, copy_function=shutil.copyfile)
        if arguments.names:
            return
        print("Leaving out each third of the runs", flush=True)
        held_out = cross_validated(program, stack_of, fitted)
        unseen, calibrated = sources_left_out(program, stack_of, fitted)
    evidence = Evidence(
        program.validate(runs), held_out, unseen, calibrated, program.answer("validate", VALIDATION / "kernels")
    )
    (PROJECT / "platforms/errors.yaml").write_text(errors_text(evidence))
    (VALIDATION / "predictions.csv").write_text(predictions_text(evidence))
    (VALIDATION / "README.md").write_text(page_text(evidence, program.validate(runs)))
    print("Now run scripts/regenerate.")
