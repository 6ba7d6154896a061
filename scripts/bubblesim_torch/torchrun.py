"""Joins the processes that torchrun has started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist

from .model_options import checked_device


def started_by_torchrun() -> bool:
    return dist.is_torchelastic_launched()


@contextmanager
def process_group(device_type: str) -> Iterator[torch.device]:
    """Gives this rank's device."""
    device = checked_device(device_type if device_type == "cpu" else f"{device_type}:{os.environ['LOCAL_RANK']}")
    if device.type != "cpu":
        torch.accelerator.set_device_index(device)
    dist.init_process_group(dist.get_default_backend_for_device(device))
    try:
        yield device
    finally:
        dist.destroy_process_group()
