"""Takes one rank through its order: posts its receives, runs each action, and sends what that gives."""

from collections import defaultdict
from collections.abc import Callable

import torch

from .plan import Action, Plan
from .posting import Turn
from .routes import Message
from .transport import Transport, Wait
from .worker import Worker


class Runner:
    def __init__(self, plan: Plan, turns: list[Turn], worker: Worker, transport: Transport) -> None:
        self.plan = plan
        self.turns = turns
        self.worker = worker
        self.transport = transport
        self.split = {(turn.action.stage, turn.action.microbatch) for turn in turns if turn.action.kind == "I"}
        # By the stage, direction and microbatch that wait for them.
        self.expected: dict[tuple[int, bool, int], list[tuple[Message, list[torch.Tensor], Wait]]] = defaultdict(list)

    def run(self, start_backward: Callable[[int], None], forwards_done: Callable[[], None]) -> None:
        """`start_backward` is told of each microbatch that has passed the last stage, on that stage's rank."""
        last_stage = len(self.plan.stages) - 1
        forwards = sum(turn.action.kind == "F" for turn in self.turns)
        for turn in self.turns:
            for message, microbatch in turn.receives:
                self._post(message, microbatch)
            stage, kind, microbatch = turn.action
            if kind == "W":
                self.worker.backward_weights(stage, microbatch)
                continue
            self._take_in(turn.action)
            if kind == "F":
                self.worker.forward(stage, microbatch, (stage, microbatch) in self.split)
                if stage == last_stage:
                    start_backward(microbatch)
            else:
                self.worker.backward(stage, microbatch, kind == "I")
            self._send_on(turn.action)
            if kind == "F" and (forwards := forwards - 1) == 0:
                forwards_done()
        self.transport.finish()

    def _post(self, message: Message, microbatch: int) -> None:
        values = [link.value for link in message.links]
        buffers = [torch.empty(value.shape, dtype=value.dtype, device=self.worker.device) for value in values]
        wait = self.transport.receive(buffers, self.plan.stages[message.stage].device)
        self.expected[message.first_user, message.backward, microbatch].append((message, buffers, wait))

    def _take_in(self, action: Action) -> None:
        for message, buffers, wait in self.expected.pop((action.stage, action.kind != "F", action.microbatch), ()):
            wait()
            self.worker.accept(message, action.microbatch, buffers)

    def _send_on(self, action: Action) -> None:
        for message, tensors in self.worker.hand_over(action.stage, action.kind != "F", action.microbatch):
            self.transport.send(tensors, message.to_device)
