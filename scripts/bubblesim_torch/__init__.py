"""Profiles PyTorch models for bubblesim, and trains them by its plans. See docs/pytorch.md."""

from .errors import InputError
from .pipeline import Pipeline

__all__ = ["InputError", "Pipeline"]
