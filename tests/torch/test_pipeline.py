"""The pipeline in one process: recomputation, and what it refuses."""

import copy

import pytest
import torch
import torch.distributed as dist
import yaml

import toy_models
from bubblesim_torch import InputError, Pipeline


@pytest.fixture(scope="module", autouse=True)
def process_group():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", "lo")
        dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
        yield
        dist.destroy_process_group()


def loss_of(output, _target):
    return output.square().mean()


def write_plan(folder, stage=None, **changes):
    """One stage with the three layers of `toy_models.noisy`."""
    stages = [{"device": 0, "first_layer": 0, "last_layer": 2, "first_layer_name": "0"} | (stage or {})]
    plan = {"format": 1, "microbatch_size": 2, "microbatches": 2, "stages": stages, "order": ["0F0,0F1,0B1,0B0"]}
    path = folder / "plan.yaml"
    path.write_text(yaml.safe_dump(plan | changes, sort_keys=False))
    return path


def test_recomputation_changes_nothing_but_what_is_kept(tmp_path):
    model, example = toy_models.noisy()
    alone = copy.deepcopy(model)
    plan = write_plan(tmp_path, {"recompute": {"0": "full", "1": "full"}})
    pipeline = Pipeline(model, example, plan, loss_of)
    batch = torch.randn(4, 4, 5)

    torch.manual_seed(1)
    (sum(loss_of(alone(part), None) for part in batch.split(2)) / 2).backward()
    next_random = torch.rand(1)
    torch.manual_seed(1)
    with torch.profiler.profile() as calls:
        pipeline.step(batch, None)

    assert torch.rand(1) == next_random
    assert sum(event.name == "aten::batch_norm" for event in calls.events()) == 2 * (3 + 2)
    torch.testing.assert_close([p.grad for p in model.parameters()], [p.grad for p in alone.parameters()])
    torch.testing.assert_close(model.state_dict(), alone.state_dict())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "plan.yaml:1: format: newer"),
        ({"tp": 2}, "tp: the pipeline has no tensor parallelism"),
        ({"skips": "direct"}, "not direct"),
        ({"sharding": "weights"}, "not weights"),
        ({"transfers": "blocking"}, "not blocking"),
        ({"dp": 2}, "for 2 processes, not 1"),
        ({"layuot": "dp-inside"}, "did you mean 'layout'"),
        ({"order": ["0F0,0F1,0B1,0B1,0B0"]}, "each stage must run"),
        ({"order": ["0F0,1F1"]}, "1F1 does not belong"),
        ({"stage": {"recompute": {"0": ["norm"]}}}, "whole layers only"),
        ({"stage": {"recompute": {"9": "full"}}}, "no layer of this model"),
        ({"stage": {"last_layer": 7, "recompute": {"other": "full"}}}, "does not run"),
    ],
)
def test_refuses_a_plan_that_it_cannot_honour(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        Pipeline(*toy_models.noisy(), write_plan(tmp_path, **changes), loss_of)


def test_the_schedule_must_be_the_plans(tmp_path):
    schedule = tmp_path / "order.csv"
    schedule.write_text('"0F0";"0F1";;"0B1";"0B0"\r\n\r\n', encoding="utf-16")
    assert Pipeline(*toy_models.noisy(), write_plan(tmp_path), loss_of, schedule=schedule).batch_size == 4
    schedule.write_text("0F0,0B0,0F1,0B1\n")
    with pytest.raises(InputError, match="differs from the plan"):
        Pipeline(*toy_models.noisy(), write_plan(tmp_path), loss_of, schedule=schedule)


def test_refuses_a_model_whose_calls_depend_on_its_data(tmp_path):
    with pytest.raises(InputError, match="content of a tensor"):
        Pipeline(*toy_models.branching(), write_plan(tmp_path), loss_of)


def test_refuses_a_batch_of_another_size(tmp_path):
    pipeline = Pipeline(*toy_models.noisy(), write_plan(tmp_path), loss_of)
    with pytest.raises(InputError, match=r"give torch.float32 \(4, 4, 5\)"):
        pipeline.step(torch.randn(6, 4, 5), None)
