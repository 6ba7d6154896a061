"""Which tensors each stage sends where. The rules are the simulator's (docs/simulation.md)."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from .links import Kind, Link
from .plan import Plan

ARRIVAL, USE, DEPARTURE = range(3)


@dataclass(eq=False)
class Message:
    """All that one stage's forward, or its backward, has for one other device."""

    stage: int
    backward: bool
    to_device: int
    first_user: int  # The stage that waits for it
    links: list[Link] = field(default_factory=list)


@dataclass(frozen=True)
class Routes:
    sent: dict[tuple[int, bool], list[Message]]  # By stage and direction
    last_uses: set[tuple[Link, int]]  # A device no longer needs the tensor after this layer,
    last_sends: dict[int, list[Link]]  # or once this stage has sent it.


def hops_of(link: Link, stage_of: list[int], plan: Plan) -> list[tuple[int, int]]:
    """The pairs of stages, on different devices, between which the tensor is sent."""
    devices = [stage.device for stage in plan.stages]
    first, last = stage_of[link.source], stage_of[link.users[-1]]
    if link.kind is Kind.SKIP and devices[first] == devices[last] and plan.skips != "stack":
        return []
    if link.kind in (Kind.SKIP, Kind.CONDITIONING) and plan.skips == "direct":
        first_users = {devices[stage_of[user]]: stage_of[user] for user in reversed(link.users)}
        return [(first, stage) for device, stage in sorted(first_users.items()) if device != devices[first]]
    return [(stage, stage + 1) for stage in range(first, last) if devices[stage] != devices[stage + 1]]


def find_routes(links: list[Link], stage_of: list[int], plan: Plan) -> Routes:
    messages: dict[tuple[int, bool, int], Message] = {}
    routes = Routes(defaultdict(list), set(), defaultdict(list))

    def carry(link: Link, stage: int, user: int, backward: bool) -> None:
        key = stage, backward, plan.stages[user].device
        message = messages.setdefault(key, Message(*key, user))
        message.first_user = (max if backward else min)(message.first_user, user)
        message.links.append(link)

    for link in links:
        events = {(stage_of[user], USE, user) for user in link.users}
        for source, target in hops_of(link, stage_of, plan):
            events |= {(source, DEPARTURE, 0), (target, ARRIVAL, 0)}
            carry(link, source, target, False)
            if link.value.requires_grad:
                carry(link, target, source, True)
        for device in {plan.stages[event[0]].device for event in events}:
            own = sorted(event for event in events if plan.stages[event[0]].device == device)
            for (stage, kind, layer), (_, following, _) in itertools.pairwise([*own, (0, ARRIVAL, 0)]):
                if following == ARRIVAL and kind == USE:
                    routes.last_uses.add((link, layer))
                elif following == ARRIVAL:
                    routes.last_sends[stage].append(link)
    for (stage, backward, _), message in sorted(messages.items(), key=lambda item: item[0]):
        routes.sent[stage, backward].append(message)
    return routes
