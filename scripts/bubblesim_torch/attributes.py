"""Watches the Python state that a forward pass depends on: its modules' attributes, and random generators."""

import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch

from .obstacles import COUNTER, HOST_RANDOM, Obstacle

Attribute = tuple[torch.nn.Module, str]
ABSENT = object()
# What every module has, and PyTorch reads in every call. A container's `_modules` says what it runs.
BOOKKEEPING = {*vars(torch.nn.Module()), *dir(torch.nn.Module)} - {"_modules"}


def stored(module: torch.nn.Module, key: str) -> Any:
    """Like getattr, but runs no property."""
    own = vars(module)
    for place in (own, own["_parameters"], own["_buffers"], own["_modules"]):
        if key in place:
            return place[key]
    return next((vars(kind)[key] for kind in type(module).__mro__ if key in vars(kind)), ABSENT)


def path_of(module_name: str, key: str) -> str:
    return f"{module_name or 'model'}.{key}"


def generator_state(item: Any) -> bytes | None:
    """None for anything but a random generator of Python or NumPy."""
    if isinstance(item, random.SystemRandom):
        return item.randbytes(16)
    numpy = sys.modules.get("numpy.random")
    kinds = (random.Random, numpy.RandomState, numpy.Generator) if numpy else (random.Random,)
    return pickle.dumps(item) if isinstance(item, kinds) else None


@contextmanager
def watching_global_generators(report: Callable[[str, Obstacle], None]) -> Iterator[None]:
    states: dict[str, Callable[[], Any]] = {"Python's random": random.getstate}
    try:
        from numpy.random import get_state
    except ImportError:
        pass
    else:
        states["numpy.random"] = lambda: pickle.dumps(get_state(legacy=False))
    before = {name: state() for name, state in states.items()}
    yield
    for name, state in states.items():
        if state() != before[name]:
            report(f"draws from {name}", HOST_RANDOM)


@contextmanager
def watching_attributes(model: torch.nn.Module, report: Callable[[str, Obstacle], None]) -> Iterator[list[Attribute]]:
    """Gives a list that, at the end, holds the attributes that the pass has read and left as they were."""
    names = {id(module): name for name, module in model.named_modules()}
    initial = {id(module): dict(vars(module)) for module in model.modules()}
    reads: dict[tuple[int, str], tuple[torch.nn.Module, Any, bytes | None]] = {}

    def read(module: torch.nn.Module, key: str) -> Any:
        if key not in BOOKKEEPING and id(module) in names and (id(module), key) not in reads:
            item = stored(module, key)
            reads[id(module), key] = module, item, generator_state(item)
        return object.__getattribute__(module, key)

    steady: list[Attribute] = []
    with mock.patch.object(torch.nn.Module, "__getattribute__", read):
        yield steady
    for (owner, key), (module, first, state) in reads.items():
        now = stored(module, key)
        if key in vars(module) and now is first and first is not initial[owner].get(key, ABSENT):
            continue  # The pass set it before reading it.
        if state != generator_state(first):
            report(f"draws from {path_of(names[owner], key)}", HOST_RANDOM)
        elif isinstance(first, int | float) and now is not first and now != first:
            report(f"changes {path_of(names[owner], key)} in its forward pass", COUNTER)
        elif now is first and not hasattr(type(first), "__get__"):
            steady.append((module, key))
