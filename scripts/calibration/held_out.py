"""Predictions of runs by constants that were fitted without them."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from calibration.fits import BASE, fit_stacks
from calibration.program import Predictions, Program, Run

FOLDS = 3
TIMED_RUNS = 3  # That a user is taken to give to `calibrate`.


@contextmanager
def stacks_without(
    program: Program, left_out: Sequence[Run], stack_of: Mapping[Run, str], fitted: Path
) -> Iterator[Path]:
    """The stacks in `fitted`, with those that the runs use fitted again without them."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(fitted, Path(name, "stacks")))
        others = {run: stack for run, stack in stack_of.items() if run not in left_out}
        fit_stacks(program, others, {stack_of[run] for run in left_out}, folder)
        yield folder


def by_source(runs: Sequence[Run]) -> dict[str, list[Run]]:
    return {source: [run for run in runs if run.source == source] for source in sorted({run.source for run in runs})}


def cross_validated(program: Program, stack_of: Mapping[Run, str], fitted: Path) -> Predictions:
    """Repeated measurements are left out together. Tables repeat in periods, so they are dealt in a hash's order."""
    folds: list[list[Run]] = [[] for _ in range(FOLDS)]
    for runs in by_source(list(stack_of)).values():
        configurations = sorted({run.configuration for run in runs}, key=lambda cells: zlib.crc32(repr(cells).encode()))
        for run in runs:
            folds[configurations.index(run.configuration) % FOLDS].append(run)
    predictions: Predictions = {}
    for fold in folds:
        with stacks_without(program, fold, stack_of, fitted) as folder:
            predictions |= program.validate(fold, "--stacks", folder)
    return predictions


def after_calibration(program: Program, runs: Sequence[Run], stack_of: Mapping[Run, str], stacks: Path) -> Predictions:
    """Calibrates on the first, middle and last run of a source's commonest stack, and predicts that stack's others."""
    names = [stack_of[run] for run in runs]
    stack = max(dict.fromkeys(names), key=names.count, default=BASE)
    own = [run for run in runs if stack_of[run] == stack]
    timed = [own[(len(own) - 1) * step // (TIMED_RUNS - 1)] for step in range(TIMED_RUNS)]
    others = [run for run in own if run.configuration not in {one.configuration for one in timed}]
    if not others:
        return {}
    out = stacks / "calibrated.yaml"
    program.calibrate(timed, "--stacks", stacks, "--out", out)
    return program.validate(others, "--stacks", stacks, "--stack", out)


def sources_left_out(program: Program, stack_of: Mapping[Run, str], fitted: Path) -> tuple[Predictions, Predictions]:
    """Each source's predictions without any of its runs, and after a user's calibration on three of them."""
    unseen: Predictions = {}
    calibrated: Predictions = {}
    for source, runs in by_source(list(stack_of)).items():
        print(f"Leaving out {source}", flush=True)
        with stacks_without(program, runs, stack_of, fitted) as folder:
            unseen |= program.validate(runs, "--stacks", folder)
            calibrated |= after_calibration(program, runs, stack_of, folder)
    return unseen, calibrated
