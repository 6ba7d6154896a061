"""The order in which ranks post their messages, replayed under NCCL's rules."""

from collections import defaultdict
from dataclasses import replace

import pytest

import toy_models
from bubblesim_torch import InputError
from bubblesim_torch.inputs import Inputs
from bubblesim_torch.layers import Granularity
from bubblesim_torch.placement import place
from bubblesim_torch.plan import read_plan
from bubblesim_torch.posting import turns_of
from bubblesim_torch.recorder import record
from support import bubblesim, profile, toy


def planned(folder, flags):
    profile(folder / "trace.yaml", toy("recursive_unet"), "--no-forms")
    job = "--platform v100-2x8 --dp 1 --microbatches 6 --link *=100Mbps"
    bubblesim(
        "run", "--workload", folder / "trace.yaml", *job.split(), *flags.split(), "--save-plan", folder / "p.yaml"
    )
    plan = read_plan(folder / "p.yaml")
    model, example = toy_models.recursive_unet()
    return plan, place(record(model, Inputs.of(example)), plan, Granularity((), ())).routes


def runs_to_its_end(plan, routes):
    """A pair's operations run in posting order, each once the compute before it has ended and both ends are there."""
    streams = defaultdict(list)  # By rank and peer: the message, its microbatch, and the actions before it
    turns = [turns_of(device, plan, routes) for device in range(plan.pp)]
    needs = defaultdict(set)
    for device, own in enumerate(turns):
        for index, turn in enumerate(own):
            stage, kind, microbatch = turn.action
            for message, of in turn.receives:
                streams[device, plan.stages[message.stage].device].append(((message, of), index))
                needs[message.first_user, message.backward, of].add((message, of))
            for message in routes.sent[stage, kind != "F"] if kind != "W" else ():
                streams[device, message.to_device].append(((message, microbatch), index + 1))
    done, arrived, before = [0] * plan.pp, set(), None
    while before != (before := (sum(done), len(arrived))):
        for device, own in enumerate(turns):
            for stage, kind, microbatch in [turn.action for turn in own[done[device] :][:1]]:
                done[device] += needs[stage, kind != "F", microbatch] <= arrived
        for (device, peer), stream in streams.items():
            other = streams[peer, device]
            if stream and stream[0][1] <= done[device] and other[0][1] <= done[peer]:
                assert stream[0][0] == other[0][0]
                arrived.add(stream.pop(0)[0])
                other.pop(0)
    return done == [len(own) for own in turns] and len(arrived) == 6 * sum(map(len, routes.sent.values()))


@pytest.mark.parametrize(
    "flags", ["--pp 2 --strategy zbv", "--pp 3 --strategy interleaved --skips direct", "--pp 4 --strategy auto"]
)
def test_no_stream_deadlocks_or_mixes_up_its_messages(tmp_path, flags):
    plan, routes = planned(tmp_path, flags)
    assert plan.shares_streams
    assert runs_to_its_end(plan, routes)
    assert runs_to_its_end(replace(plan, finish_order=()), routes)


def test_receives_follow_the_simulated_times(tmp_path):
    plan, routes = planned(tmp_path, "--pp 2 --strategy 1f1b")
    # The first stage has sent both of its first forwards before the second stage has finished anything.
    assert [microbatch for _, microbatch in turns_of(1, plan, routes)[0].receives] == [0, 1]


def test_an_edited_order_gives_a_warning_or_a_refusal(tmp_path):
    plan, routes = planned(tmp_path, "--pp 2 --strategy 1f1b")
    with pytest.warns(UserWarning, match="finish_order does not match"):
        assert runs_to_its_end(replace(plan, finish_order=tuple(sorted(plan.finish_order))), routes)
    with pytest.raises(InputError, match="deadlocks at 0B5, 1F0"):
        turns_of(0, replace(plan, order=[plan.order[0][::-1], plan.order[1]], finish_order=()), routes)
