"""Moves tensors between the ranks of one pipeline, and lets go of each as soon as it has left."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

import torch
import torch.distributed as dist

from .plan import Plan
from .routes import Routes

Wait = Callable[[], object]


class Stream:
    """A thread that runs its jobs in turn. It is a daemon, so that a rank which fails does not wait for its peers."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[tuple[Wait, Future[None]] | None] = SimpleQueue()
        self.failure: Exception | None = None
        self.thread = threading.Thread(target=self._serve, daemon=True)
        self.thread.start()

    def add(self, job: Wait) -> Wait:
        done: Future[None] = Future()
        self.jobs.put((job, done))
        return done.result

    def close(self) -> None:
        self.jobs.put(None)
        self.thread.join()
        if self.failure:
            raise self.failure

    def _serve(self) -> None:
        while entry := self.jobs.get():
            try:
                entry[0]()
                entry[1].set_result(None)
            except Exception as error:
                self.failure = error
                entry[1].set_exception(error)
            del entry


class Transport:
    """Peers are positions in the pipeline. `groups` carry messages to higher and to lower positions, and may be one.

    NCCL runs the operations of two ranks in one group in turn, and its allocator keeps a sent tensor for as long as it
    must. gloo does neither, so on a CPU a thread for each peer does.
    """

    def __init__(self, groups: tuple[Any, Any], position: int, device: torch.device) -> None:
        self.groups = groups
        self.position = position
        self.on_host = device.type == "cpu"
        self.in_turn = self.on_host and groups[0] is groups[1]
        self.streams: dict[int, Stream] = {}

    def send(self, tensors: list[torch.Tensor], peer: int) -> None:
        wait = self._post(self.groups[peer < self.position].send, tensors, peer)
        if self.on_host and not self.in_turn:
            self._stream(peer).add(wait)

    def receive(self, buffers: list[torch.Tensor], peer: int) -> Wait:
        return self._post(self.groups[peer > self.position].recv, buffers, peer)

    def finish(self) -> None:
        """Waits until all that was sent from the host has left."""
        while self.streams:
            self.streams.popitem()[1].close()

    def _stream(self, peer: int) -> Stream:
        if peer not in self.streams:
            self.streams[peer] = Stream()
        return self.streams[peer]

    def _post(self, operation: Callable[..., Any], tensors: list[torch.Tensor], peer: int) -> Wait:
        def post() -> Wait:
            works = [operation([tensor.view(-1).view(torch.uint8)], peer, 0) for tensor in tensors]
            return lambda: [work.wait() for work in works]

        return self._stream(peer).add(lambda: post()()) if self.in_turn else post()


def pipeline_transport(plan: Plan, routes: Routes, replica: int, position: int, device: torch.device) -> Transport:
    """Every rank must call this, since it makes process groups."""

    def own_group() -> Any:
        return [dist.new_group([plan.rank(r, d) for d in range(plan.pp)]) for r in range(plan.dp)][replica]

    if plan.pp == 1:
        return Transport((None, None), position, device)
    upward = own_group()
    transport = Transport((upward, upward if plan.shares_streams else own_group()), position, device)
    # NCCL connects two ranks at their first message, and both wait for that. In a step it would stall all.
    pairs = {(plan.stages[m.stage].device, m.to_device) for sent in routes.sent.values() for m in sent}
    for sender, receiver in sorted(pairs):
        if position == sender:
            transport.send([torch.zeros(1, device=device)], receiver)
        elif position == receiver:
            transport.receive([torch.zeros(1, device=device)], sender)()
    transport.finish()
    return transport
