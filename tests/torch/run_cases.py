"""One rank of test_training.py: trains by each plan, and notes how that differs from one process."""

import argparse
import copy
import datetime
import json
import shutil
import sys
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import pytest
import torch
import torch.distributed as dist
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

import toy_models
from bubblesim_torch import InputError, Pipeline
from bubblesim_torch.model_options import add_model_options, load_subject

sent = []


def count_sends():
    """At the process group, below all of the pipeline's own code."""
    send = dist.ProcessGroup.send

    def counted(group, tensors, *rest):
        sent.extend(tensor.nbytes for tensor in tensors)
        return send(group, tensors, *rest)

    dist.ProcessGroup.send = counted


def loss_of(model, output, target):
    loss = sum((tensor.flatten(1) - target).square().mean() for tensor in pytree.tree_leaves(output))
    return loss / model.log_variance.exp() + model.log_variance if hasattr(model, "log_variance") else loss


def random_batch(example, size):
    def varied(tensor):
        return torch.randn_like(tensor) if tensor.is_floating_point() else torch.randint_like(tensor, 10)

    return example.with_batch(size).map(varied)


def difference(ours, theirs):
    if ours is None or theirs is None:
        return 0.0 if ours is theirs else float("inf")
    return float((ours - theirs).abs().max())


def refusal(action):
    try:
        action()
    except (InputError, ZeroDivisionError, RuntimeError) as error:
        return str(error)
    return ""


def built(case, seed):
    parser = argparse.ArgumentParser()
    add_model_options(parser)
    torch.manual_seed(seed)
    subject = load_subject(parser.parse_args(case["model"]), meta=False)
    model = subject.model
    return subject, Pipeline(model, subject.inputs, case["plan"], partial(loss_of, model), schedule=case["schedule"])


def batch_of(subject, pipeline, seed):
    """The whole batch, and this replica's part."""
    size = pipeline.batch_size
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        inputs, target = random_batch(subject.inputs, size * pipeline.plan.dp), torch.randn(size * pipeline.plan.dp, 1)
    rows = slice(pipeline.replica * size, (pipeline.replica + 1) * size)
    return (inputs, target), (inputs.map(lambda tensor: tensor[rows]), target[rows])


def against_one_process(case):
    """With an optimizer of one's own, as the first release was used."""
    subject, pipeline = built(case, dist.get_rank())  # The pipeline must make the ranks' weights agree.
    model = subject.model
    alone = copy.deepcopy(model)
    twins = dict(zip(model.parameters(), alone.parameters(), strict=True))
    optimizers = [torch.optim.SGD(parameters, lr=0.01) for parameters in (pipeline.parameters(), alone.parameters())]
    report = {"gradient_error": 0.0, "loss_error": 0.0}

    for step in range(2):
        (inputs, target), own = batch_of(subject, pipeline, 100 + step)
        alone.zero_grad()
        expected = loss_of(alone, alone(*inputs.args, **inputs.kwargs), target)
        expected.backward()

        sent.clear()
        loss = pipeline.step(*own)
        report["bytes"] = sum(sent)
        if loss is not None and pipeline.plan.dp == 1:
            report["loss_error"] = max(report["loss_error"], difference(loss, expected.detach()))
        trained = [p for p in pipeline.parameters() if p.requires_grad]
        largest = max(float(p.grad.abs().max()) for p in alone.parameters() if p.grad is not None)
        errors = [difference(p.grad, twins[p].grad) / largest for p in trained]
        report["gradient_error"] = max([report["gradient_error"], *errors])
        for optimizer in optimizers:
            optimizer.step()

    pipeline.gather_weights()
    report["weight_error"] = max(difference(ours.detach(), theirs.detach()) for ours, theirs in twins.items())
    if hasattr(model, "log_variance"):
        report["refusals"] = []
        for parameter in (model.blocks[0].weight, alone.log_variance):
            other = Pipeline(model, subject.inputs, case["plan"], lambda out, _, p=parameter: out[0].sum() + p.sum())
            report["refusals"].append(refusal(partial(other.step, *own)))
    return report


class LiveTensors(TorchDispatchMode):
    """The most bytes that the tensors made under it, and those of `held`, ever take together."""

    def __init__(self):
        super().__init__()
        self.sizes = {}
        self.peak = 0

    def held(self, tensors):
        for tensor in pytree.tree_leaves(tensors):
            if isinstance(tensor, torch.Tensor):
                self.sizes.setdefault(StorageWeakRef(tensor.untyped_storage()), tensor.untyped_storage().nbytes())

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        self.held(result)
        if sum(self.sizes.values()) > self.peak:
            self.sizes = {storage: size for storage, size in self.sizes.items() if not storage.expired()}
            self.peak = max(self.peak, sum(self.sizes.values()))
        return result


def stepped_gradients(case):
    """What the planned optimizer applies, read off a step of SGD, against one process in double precision."""
    subject, pipeline = built(case, dist.get_rank())
    alone = copy.deepcopy(subject.model).double()
    twins = dict(zip(subject.model.parameters(), alone.parameters(), strict=True))
    (inputs, target), own = batch_of(subject, pipeline, 100)
    inputs = inputs.map(lambda tensor: tensor.double() if tensor.is_floating_point() else tensor)
    loss_of(alone, alone(*inputs.args, **inputs.kwargs), target).backward()
    norm = float(torch.nn.utils.get_total_norm([p.grad for p in alone.parameters() if p.grad is not None]))

    optimizer = pipeline.optimizer(torch.optim.SGD, lr=2, max_grad_norm=norm / 2)
    before = {parameter: master.clone() for parameter, master in optimizer.masters.items()}
    sent.clear()
    pipeline.step(*own)
    report = {"bytes": sum(sent)}
    optimizer.step()
    squares = 0.0
    for piece in (piece for pieces in optimizer.pieces.values() for piece in pieces):
        applied = (before[piece.parameter] - optimizer.masters[piece.parameter]).flatten()
        expected = twins[piece.parameter].grad
        expected = 0 if expected is None else expected.flatten()[piece.elements or slice(None)]
        squares += float((applied - expected).square().sum())
    weights = torch.cat([p.detach().flatten().double() for p in pipeline.parameters()])
    expected = torch.cat(
        [(twins[p] - (0 if twins[p].grad is None else twins[p].grad)).flatten() for p in pipeline.parameters()]
    )
    return report | {
        "gradient_error": squares**0.5 / norm,
        "norm_error": abs(optimizer.grad_norm / norm - 1),
        "weight_error": float((weights - expected.detach()).norm() / weights.norm()),
        "stepped": sum(master.numel() for master in optimizer.masters.values()),
    }


def train_for(steps, subject, pipeline, optimizer):
    _, own = batch_of(subject, pipeline, 100)
    losses = []
    for _ in range(steps):
        losses.append(pipeline.step(*own))
        optimizer.step()
    return [float(loss) for loss in losses if loss is not None]


def as_planned(case):
    report = stepped_gradients(case)
    folder = f"{case['plan']}.checkpoint"
    subject, pipeline = built(case, 0)
    optimizer = pipeline.optimizer(torch.optim.AdamW, lr=1e-4)
    report["losses"] = train_for(17, subject, pipeline, optimizer)
    pipeline.save(folder, optimizer, {"step": 17})
    report["losses"] += train_for(3, subject, pipeline, optimizer)

    again, resumed = built(case, 1)
    fresh = resumed.optimizer(torch.optim.AdamW, lr=0.5)
    report["extra"] = resumed.load(folder, fresh)
    report["resumed_losses"] = train_for(3, again, resumed, fresh)
    ends = zip(
        [*pipeline.parameters(), *optimizer.masters.values()],
        [*resumed.parameters(), *fresh.masters.values()],
        strict=True,
    )
    report["resumed_equal"] = all(torch.equal(ours, theirs) for ours, theirs in ends)

    _, own = batch_of(subject, pipeline, 100)
    optimizer.zero_grad()
    with LiveTensors() as live:
        live.held([pipeline.parameters(), optimizer.state_dict()])
        pipeline.step(*own)
        optimizer.step()
    return report | {"peak": live.peak}


def refusals(case):
    """What this rank hears when only one has a reason. The pipeline must work after each."""
    rank = dist.get_rank()
    model, example = toy_models.plain_unet()
    divisor = [1]
    make = partial(Pipeline, loss=lambda output, _: output.square().mean() * (1 / divisor[0]))
    report = {
        "plan": refusal(lambda: make(model, example, case["plan"] if rank == 0 else "missing.yaml")),
        "model": refusal(
            lambda: make(
                copy.deepcopy(model).double() if rank else model, example.double() if rank else example, case["plan"]
            )
        ),
    }
    bound = mock.patch.object(dist.ProcessGroup, "bound_device_id", torch.device("cuda", rank))
    with bound, warnings.catch_warnings(action="error"), pytest.raises(UserWarning) as warned:
        make(model, example, case["plan"])
    report["device_id"] = str(warned.value)
    pipeline = make(model, example, case["plan"])
    optimizer = pipeline.optimizer(torch.optim.AdamW)
    batch = torch.randn(pipeline.batch_size, *example.shape[1:])
    report["inputs"] = refusal(lambda: pipeline.step(batch[1:], None))
    divisor[0] = 0
    report["loss"] = refusal(lambda: pipeline.step(batch, None))
    divisor[0] = 1
    report["afterwards"] = refusal(lambda: pipeline.step(batch, None))
    folders = [f"{case['plan']}.{name}" for name in ("first", "second")]
    for folder in folders:
        pipeline.save(folder, optimizer)
    report["mixed"] = refusal(lambda: pipeline.load(folders[rank], optimizer))
    if rank == 1:
        shutil.copy(f"{folders[0]}/rank1.pt", f"{folders[1]}/.rank1.draft")
    report["half replaced"] = refusal(lambda: pipeline.load(folders[rank], optimizer))
    overwritten = make(model, example, case["plan"], loss=lambda output, _: output.exp().add_(1).mean())
    report["backward"] = refusal(lambda: overwritten.step(batch, None))
    report["absent"] = refusal(lambda: pipeline.load(folders[0] if rank == 0 else "nowhere", optimizer))
    return report


def main(folder, rank, ranks):
    store = dist.FileStore(str(folder / "store"), ranks)
    dist.init_process_group("gloo", store=store, rank=rank, world_size=ranks, timeout=datetime.timedelta(minutes=3))
    count_sends()
    cases = json.loads((folder / "cases.json").read_text())
    (folder / f"report{rank}.json").write_text(
        json.dumps({name: globals()[case["check"]](case) for name, case in cases.items()})
    )
    dist.destroy_process_group()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
