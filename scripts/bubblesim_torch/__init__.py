"""Profiles PyTorch models for bubblesim, and trains them by its plans. See docs/pytorch.md."""

from .errors import InputError
from .optimizer import PlannedOptimizer
from .pipeline import Pipeline

__all__ = ["InputError", "Pipeline", "PlannedOptimizer"]
