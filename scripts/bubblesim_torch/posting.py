"""When a rank posts its receives. Both ends of a stream must post in one order, and the simulated one stalls least."""

import warnings
from collections import Counter
from dataclasses import dataclass

from .errors import InputError
from .plan import Action, Plan
from .routes import Message, Routes


@dataclass(frozen=True)
class Turn:
    receives: list[tuple[Message, int]]  # With their microbatches; posted before the action
    action: Action


def turns_of(device: int, plan: Plan, routes: Routes) -> list[Turn]:
    """Each receive is posted before the action during which its message is sent, and each send after its own action.

    So all ranks follow one order of messages, in which none waits for a later one. Where each direction has a stream of
    its own, a receive holds up no send, so it is posted one action earlier in case its sender is ahead.
    """
    turns: list[Turn] = []
    receives: list[tuple[Message, int]] = []
    for action in finishing_order(plan):
        if plan.stages[action.stage].device == device:
            if turns and not plan.shares_streams:
                turns[-1].receives.extend(receives)
                receives = []
            turns.append(Turn(receives, action))
            receives = []
        elif action.kind != "W":
            sent = routes.sent[action.stage, action.kind != "F"]
            receives += [(message, action.microbatch) for message in sent if message.to_device == device]
    return turns


def place_in_chain(action: Action, plan: Plan) -> int:
    """A microbatch's forwards and then its backwards count up from 0. Weight gradients follow their own device only."""
    return {"F": action.stage, "W": -1}.get(action.kind, 2 * len(plan.stages) - 1 - action.stage)


def finishing_order(plan: Plan) -> list[Action]:
    """All actions of a pipeline, each after those that it needs."""
    if simulated := as_simulated(plan):
        return simulated
    by_slots = in_equal_slots(plan)
    if plan.finish_order:
        warnings.warn(
            "the plan's finish_order does not match its order, so messages may wait longer than simulated; "
            "save it again with bubblesim run --plan FILE --save-plan FILE",
            stacklevel=1,
        )
    return by_slots


def as_simulated(plan: Plan) -> list[Action]:
    """Empty if the plan does not say, or has been edited since."""
    if Counter(plan.finish_order) != {device: len(row) for device, row in enumerate(plan.order)}:
        return []
    rows = [iter(row) for row in plan.order]
    actions = [next(rows[device]) for device in plan.finish_order]
    done = [0] * plan.microbatches
    for action in actions:
        if place_in_chain(action, plan) > done[action.microbatch]:
            return []
        done[action.microbatch] += action.kind != "W"
    return actions


def in_equal_slots(plan: Plan) -> list[Action]:
    """As if all actions took equally long."""
    rows = [row[::-1] for row in plan.order]
    done = [0] * plan.microbatches
    actions: list[Action] = []
    while any(rows):
        ready = [row for row in rows if row and place_in_chain(row[-1], plan) <= done[row[-1].microbatch]]
        if not ready:
            waiting = ", ".join(str(row[-1]) for row in rows if row)
            raise InputError(f"the order deadlocks at {waiting}; check it with bubblesim run --plan")
        for row in ready:
            actions.append(action := row.pop())
            done[action.microbatch] += action.kind != "W"
    return actions
