"""The pipeline in one process: recomputation, and what it refuses."""

import copy
import random

import numpy
import pytest
import torch
import torch.distributed as dist
import yaml

import toy_models
from bubblesim_torch import InputError, Pipeline
from bubblesim_torch.optimizer import check_kind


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
        ({"dp": 4, "sharding": "optimizer", "shard_group": 2}, "among all replicas"),
        ({"finish_order": "0 x"}, "finish_order: expected the numbers of devices"),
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


def habit_pipeline(folder, habit, **more):
    model = toy_models.Habit(habit)
    return model, Pipeline(model, {"x": torch.ones(1, 4), **more}, write_plan(folder), loss_of)


def assert_steps_as_one_process(model, pipeline, **more):
    inputs = {"x": torch.randn(4, 4), **more}
    expected = torch.autograd.grad(loss_of(model(**inputs), None), list(model.parameters()))
    pipeline.step(inputs, None)
    torch.testing.assert_close([p.grad for p in model.parameters()], expected)


def hooking(_, x):
    x.register_hook(lambda grad: grad / 2)
    return x


def autocasting(model, x):
    with torch.autocast("cpu"):
        return model[1](x).float()


def normalising(model, x):
    with torch.no_grad():
        model[1].weight.copy_(torch.nn.functional.normalize(model[1].weight))
    return x


def assigning(model, x):
    model[1].weight.data = model[1].weight.data / 2
    return x


def counting(model, x):
    model.passes += 1
    return x / model.passes


@pytest.mark.parametrize(
    ("habit", "message"),
    [
        (hooking, "registers a hook on a tensor; .* torch.autograd.Function"),
        (lambda _, x: x * random.random(), "draws from Python's random; .* torch.rand"),
        (lambda _, x: x * numpy.random.rand(), "draws from numpy.random"),
        (lambda model, x: x * model.generator.random(), "draws from model.generator"),
        (autocasting, "1 runs under autocast; cast"),
        (normalising, "writes to the parameter 1.weight; .* after the optimizer's step"),
        (lambda model, x: x + model[1].bias.data.mul_(2), "writes to the parameter 1.bias"),
        (assigning, "assigns to the data of 1.weight"),
        (counting, "changes model.passes in its forward pass"),
    ],
)
def test_refuses_what_a_replay_would_not_repeat(tmp_path, habit, message):
    with pytest.raises(InputError, match=message):
        habit_pipeline(tmp_path, habit)


def test_refuses_a_modules_backward_hook(tmp_path):
    model, example = toy_models.noisy()
    model[1].register_full_backward_hook(lambda *_: None)
    with pytest.raises(InputError, match="backward hook on 1"):
        Pipeline(model, example, write_plan(tmp_path), loss_of)


def test_a_model_may_switch_autocast_off(tmp_path):
    def exact(_, x):
        with torch.autocast(x.device.type, enabled=False):
            return x.cos()

    assert_steps_as_one_process(*habit_pipeline(tmp_path, exact))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"time": 900}, "time differs from the example's.* give it as a tensor"),
        ({"time": 10.5}, "time differs"),
        ({}, "time is not given as in the example"),
        ({"time": 10, "shift": 1}, "shift is not given as in the example"),
    ],
)
def test_only_tensors_may_differ_from_the_example(tmp_path, more, message):
    model, pipeline = habit_pipeline(tmp_path, lambda _, x, time=0, shift=0: x * time + shift, time=10)
    with pytest.raises(InputError, match=message):
        pipeline.step({"x": torch.ones(4, 4), **more}, None)
    assert_steps_as_one_process(model, pipeline, time=10)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: setattr(model, "scale", 2.0), "model.scale has changed"),
        (lambda model: model.sizes.append(3), "model.sizes has changed"),
        (lambda model: setattr(model[1], "bias", torch.nn.Parameter(torch.ones(4))), "1.bias has changed"),
        (lambda model: model.gain.fill_(2), "gain, which the model reads into Python"),
        (lambda model: model[2].eval(), r"training mode of 2 .* call train\(\)"),
        (lambda model: model[0].requires_grad_(False), "requires_grad of 0.weight"),
        (lambda model: model[1].register_forward_hook(lambda *_: None), "hooks on 1"),
    ],
)
def test_refuses_a_model_that_has_changed(tmp_path, change, message):
    model, pipeline = habit_pipeline(tmp_path, lambda m, x: x * m.scale * sum(m.sizes) * float(m.gain))
    assert_steps_as_one_process(model, pipeline)
    change(model)
    with pytest.raises(InputError, match=message):
        pipeline.step({"x": torch.ones(4, 4)}, None)


def test_buffers_caches_and_unread_attributes_may_change(tmp_path):
    def caching(model, x):
        if getattr(model, "table", None) is None:
            model.table = torch.arange(4, device=x.device)
        model.last = x.tanh()
        return model.last * model.gain + model.table

    model, pipeline = habit_pipeline(tmp_path, caching)
    model.gain.fill_(3)
    model.passes = 7
    model.eval().train()
    assert_steps_as_one_process(model, pipeline)


def test_a_shared_input_may_be_as_long_as_a_microbatch(tmp_path):
    model, pipeline = habit_pipeline(tmp_path, lambda _, x, table: x * table.sum(0), table=torch.ones(2, 4))
    assert_steps_as_one_process(model, pipeline, table=torch.randn(2, 4))


def half_pipeline(folder, loss=loss_of):
    torch.manual_seed(0)
    model = torch.nn.Sequential(*(torch.nn.Linear(4, 4) for _ in range(3))).half()
    return model, Pipeline(model, torch.ones(1, 4).half(), write_plan(folder), loss), torch.randn(4, 4).half()


def test_master_weights_add_up_steps_that_16_bits_would_lose(tmp_path):
    model, pipeline, batch = half_pipeline(tmp_path, lambda output, _: output.float().sum(1).mean())
    torch.nn.init.ones_(model[2].bias)
    optimizer = pipeline.optimizer(torch.optim.SGD, [{"params": model[2].bias}], lr=1e-4)
    for _ in range(40):
        pipeline.step(batch, None)
        optimizer.step()
    assert model[2].bias.tolist() == pytest.approx([1 - 40e-4] * 4, abs=3e-4)


def test_the_loss_scale_saves_small_gradients_and_backs_off_from_large_ones(tmp_path):
    size = [1e-8]
    model, pipeline, batch = half_pipeline(tmp_path, lambda output, _: output.float().sum(1).mean() * size[0])
    optimizer = pipeline.optimizer(torch.optim.SGD, [model[2].bias], lr=1e7)
    before = model[2].bias.detach().clone()
    pipeline.step(batch, None)
    optimizer.step()
    torch.testing.assert_close(model[2].bias.detach(), before - 0.1, atol=2e-3, rtol=0)

    size[0], before = 1e3, copy.deepcopy(model.state_dict())
    pipeline.step(batch, None)
    optimizer.step()
    assert optimizer.skipped
    assert optimizer.loss_scale.factor == 2048
    torch.testing.assert_close(model.state_dict(), before)


def test_the_optimizer_follows_a_scheduler_and_weights_loaded_later(tmp_path):
    model, pipeline, batch = half_pipeline(tmp_path)
    optimizer = pipeline.optimizer(torch.optim.AdamW, lr=0.1)
    torch.optim.lr_scheduler.LambdaLR(optimizer, lambda _: 0)
    ones = {name: torch.ones_like(tensor) / 4 for name, tensor in model.state_dict().items()}
    pipeline.step(batch, None)
    optimizer.step()
    for parameter in model.parameters():
        parameter.data.fill_(0.25)
    pipeline.step(batch, None)
    optimizer.step()
    assert not optimizer.skipped
    torch.testing.assert_close(model.state_dict(), ones)


def test_float16_with_an_optimizer_of_ones_own_gives_a_warning(tmp_path):
    _, pipeline, batch = half_pipeline(tmp_path)
    with pytest.warns(UserWarning, match="soon gives NaN"):
        pipeline.step(batch, None)


def test_a_checkpoint_must_fit_and_be_whole(tmp_path):
    _, pipeline, _ = half_pipeline(tmp_path)
    optimizer = pipeline.optimizer(torch.optim.AdamW)
    pipeline.save(tmp_path / "saved", optimizer, 5)
    with pytest.raises(InputError, match="Random would not load"):
        pipeline.save(tmp_path / "saved", optimizer, random.Random())
    assert [path.name for path in (tmp_path / "saved").iterdir()] == ["rank0.pt"]
    assert pipeline.load(tmp_path / "saved", optimizer) == 5
    with pytest.raises(InputError, match="another optimizer"):
        pipeline.load(tmp_path / "saved", pipeline.optimizer(torch.optim.SGD))
    file = tmp_path / "saved/rank0.pt"
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(InputError, match=r"rank0\.pt: "):
        pipeline.load(tmp_path / "saved", optimizer)


def test_the_optimizer_refuses_what_it_would_ignore(tmp_path):
    model, pipeline, batch = half_pipeline(tmp_path, lambda output, _: output.float().mean() * torch.nan)
    with pytest.raises(InputError, match="None for no clipping"):
        pipeline.optimizer(torch.optim.SGD, max_grad_norm=0)
    with pytest.raises(InputError, match="flat"):
        check_kind(torch.optim.Adafactor, True, None)
    optimizer = pipeline.optimizer(torch.optim.SGD, model[0].named_parameters())
    with pytest.raises(InputError, match="added later"):
        optimizer.add_param_group({"params": list(model[1].parameters())})
    with pytest.raises(InputError, match="no closure"):
        optimizer.step(lambda: 0)
    pipeline.step(batch, None)
    for _ in range(12):
        optimizer.step()
    with pytest.raises(InputError, match="not finite even without loss scaling"):
        optimizer.step()


def test_an_unknown_optimizer_steps_once_with_all_gradients(tmp_path):
    seen = []

    class Pooling(torch.optim.SGD):
        def step(self):
            seen.append(sum(p.grad is not None for p in self.param_groups[0]["params"]))

    pipeline = Pipeline(*toy_models.noisy(), write_plan(tmp_path, bucket_bytes=0), loss_of)
    optimizer = pipeline.optimizer(Pooling)
    pipeline.step(torch.randn(4, 4, 5), None)
    optimizer.step()
    assert seen == [len(pipeline.parameters())]
