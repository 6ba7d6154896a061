"""Simulates and plans diffusion models on GPU clusters. Each function is the command of the same name."""

from .commands import compare, infer, platform, run, sweep, tune, workload
from .errors import BubblesimWarning, InputError, Interrupted, ProgramError
from .plans import Action, Plan, Stage
from .results import Record, Result, Results, SweepResults

__all__ = [
    "Action",
    "BubblesimWarning",
    "InputError",
    "Interrupted",
    "Plan",
    "ProgramError",
    "Record",
    "Result",
    "Results",
    "Stage",
    "SweepResults",
    "compare",
    "infer",
    "platform",
    "run",
    "sweep",
    "tune",
    "workload",
]
