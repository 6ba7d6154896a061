"""A folder with one file for each rank, from which a run goes on exactly as if it had not stopped."""

import os
import pickle
import uuid
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from .agreement import all_or_none, first_to_differ, from_all_ranks
from .errors import InputError, summary
from .optimizer import PlannedOptimizer
from .replicas import Copies
from .worker import random_state, set_random_state

FORMAT = 1


def file_in(folder: str | Path) -> Path:
    return Path(folder, f"rank{dist.get_rank()}.pt")


def draft_in(folder: str | Path) -> Path:
    return Path(folder, f".rank{dist.get_rank()}.draft")


def layout_of(copies: Copies, optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    """What must be as it was for a rank's file to fit. The order of actions may change."""
    stepper = optimizer.inner if isinstance(optimizer, PlannedOptimizer) else optimizer
    return {
        "number of processes": dist.get_world_size(),
        "model, type or cuts": [(copies.names.get(t, ""), tuple(t.shape), str(t.dtype)) for t in copies.own],
        "optimizer": (type(optimizer).__name__, type(stepper).__name__),
        "sharding or set of trained parameters": [
            [tuple(tensor.shape) for tensor in group["params"]] for group in optimizer.param_groups
        ],
    }


def save(folder: str | Path, copies: Copies, optimizer: torch.optim.Optimizer, extra: Any) -> None:
    """An earlier checkpoint there is replaced only once every rank has written its new file."""
    draft = draft_in(folder)
    token = from_all_ranks(uuid.uuid4().hex)[0]
    try:
        with all_or_none(copies.device):
            content = {
                "format": FORMAT,
                "token": token,
                "layout": layout_of(copies, optimizer),
                "tensors": [tensor.detach() for tensor in copies.own],
                "optimizer": optimizer.state_dict(),
                "random": random_state(copies.device),
                "extra": extra,
            }
            write(draft, content)
    except Exception:
        if draft.exists():
            draft.unlink()
        raise
    with all_or_none(copies.device):
        draft.replace(file_in(folder))


def write(path: Path, content: dict[str, Any]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            torch.save(content, file)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"{path.parent}: cannot be written ({error.strerror}); choose another folder") from error
    if unsafe := torch.serialization.get_unsafe_globals_in_checkpoint(path):
        raise InputError(
            f"a checkpoint with a {unsafe[0]} would not load; keep to tensors, numbers, text, lists and dicts"
        )


def load(folder: str | Path, copies: Copies, optimizer: torch.optim.Optimizer) -> Any:
    layout = layout_of(copies, optimizer)
    with all_or_none(copies.device):
        content = read(file_in(folder), layout)
    if first_to_differ(content["token"]) is not None:
        # A run that ended while it replaced its files has left the other new ones as complete drafts.
        with all_or_none(copies.device):
            content = read(draft_in(folder), layout) if draft_in(folder).exists() else content
    if (rank := first_to_differ(content["token"])) is not None:
        raise InputError(f"{folder}: the files of ranks 0 and {rank} are from different saves; use another checkpoint")
    for tensor, saved in zip(copies.own, content["tensors"], strict=True):
        tensor.detach().copy_(saved)
    optimizer.load_state_dict(content["optimizer"])
    set_random_state(copies.device, content["random"])
    return content["extra"]


def read(path: Path, layout: dict[str, Any]) -> Any:
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the folder of a checkpoint that all ranks saved") from error
    except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"{path}: cannot be read ({summary(error)}); use another checkpoint") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path}: not a checkpoint of this package's format {FORMAT}; check the path, or upgrade")
    for what, now in layout.items():
        if content["layout"][what] != now:
            raise InputError(
                f"{path}: was saved with another {what}; resume as it was saved, and move to another plan with "
                "gather_weights"
            )
    return content
