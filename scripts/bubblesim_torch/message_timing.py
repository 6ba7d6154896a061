"""Measures how much computing a rank loses to the messages that it sends and receives."""

import datetime
import math
import statistics
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import HashStore, PrefixStore

from .agreement import from_all_ranks
from .timing import stopwatch
from .transport import Transport

SMALL_BYTES, SMALL_TENSORS = 64, 4
LARGE_BYTES = 256 << 10
EXCHANGES_PER_REPEAT = 4
# The computing beside an exchange lasts this many times as long as the exchange alone, so that it meets all of it.
COVER = 2
LEAST_SECONDS = 2e-3
HOST = torch.device("cpu")


class MessageCosts(NamedTuple):
    """At each end."""

    tensor_seconds: float
    byte_seconds: float


def lost_seconds(transport: Transport, device: torch.device, sizes: list[int], repeats: int, computes: bool) -> float:
    """To sending tensors of these sizes and receiving as many. The peer must call it too."""
    peer = 1 - transport.position
    sent = [torch.zeros(size, dtype=torch.uint8, device=device) for size in sizes]
    side = 256 if device == HOST else 2048
    matrix = torch.ones(side, side, device=device)

    def compute(products: int, seconds: list[float], exchanging: bool) -> None:
        # Both ends start together, or the earlier one would compute before any byte flows.
        started = transport.receive([torch.empty(1, device=device)], peer)
        transport.send([torch.zeros(1, device=device)], peer)
        started()
        with stopwatch(device, seconds):
            if exchanging:
                wait = transport.receive([torch.empty_like(tensor) for tensor in sent], peer)
                transport.send(sent, peer)
            for _ in range(products):
                matrix @ matrix
        if exchanging:
            wait()

    alone: list[float] = []
    for _ in range(3):
        with stopwatch(device, alone):
            compute(0, [], True)
    products = 0
    if computes:
        one: list[float] = []
        for _ in range(3):
            with stopwatch(device, one):
                matrix @ matrix
        products = math.ceil(max(COVER * min(alone[1:]), LEAST_SECONDS) / min(one))
    quiet: list[float] = []
    busy: list[float] = []
    for _ in range(EXCHANGES_PER_REPEAT * repeats):
        compute(products, busy, True)
        compute(products, quiet, False)
    transport.finish()
    return max(0, statistics.median(beside - without for beside, without in zip(busy, quiet, strict=True)))


def costs_at(transport: Transport, device: torch.device, repeats: int, computes: bool = True) -> MessageCosts:
    tensor = lost_seconds(transport, device, [SMALL_BYTES] * SMALL_TENSORS, repeats, computes) / (2 * SMALL_TENSORS)
    large = lost_seconds(transport, device, [LARGE_BYTES], repeats, computes) / 2
    return MessageCosts(tensor, max(0, large - tensor) / LARGE_BYTES)


def between_ranks(device: torch.device, repeats: int) -> MessageCosts:
    """On the real link between the first rank and the last. Every rank must call it."""
    ends = [0, dist.get_world_size() - 1]
    groups = dist.new_group(ends), dist.new_group(ends)
    costs = None
    if dist.get_rank() in ends:
        # NCCL would wait for ever on two receives in one stream, so each direction has its own group here.
        costs = costs_at(Transport(groups, ends.index(dist.get_rank()), device), device, repeats)
    measured = [item for item in from_all_ranks(costs) if item]
    for group in groups if costs else ():
        dist.destroy_process_group(group)
    return MessageCosts(*map(statistics.mean, zip(*measured, strict=True)))


def over_loopback(repeats: int) -> MessageCosts:
    """With gloo, and another thread of this process as the peer."""
    store = HashStore()

    def connect(position: int) -> Transport:
        gloo: Any = dist.ProcessGroupGloo
        options = gloo._Options()
        options._devices = [gloo.create_device(hostname="127.0.0.1")]
        options._timeout = datetime.timedelta(seconds=30)
        upward, downward = (gloo(PrefixStore(name, store), position, 2, options) for name in ("up", "down"))
        return Transport((upward, downward), position, HOST)

    with ThreadPoolExecutor(2) as pool:
        ends = list(pool.map(connect, range(2)))
        costs, _ = pool.map(costs_at, ends, [HOST] * 2, [repeats] * 2, [True, False])
    return costs
