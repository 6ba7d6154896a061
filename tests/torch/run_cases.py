"""One rank of test_training.py: trains by each plan, and notes how that differs from one process."""

import argparse
import copy
import datetime
import json
import sys
from functools import partial
from pathlib import Path

import torch
import torch.distributed as dist
from torch.utils import _pytree as pytree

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


def refusal(pipeline, parameter):
    """What this rank says to a loss that uses the parameter. A refusal in a step would leave the others waiting."""
    try:
        pipeline._copies.check_loss(parameter.sum())
    except InputError as error:
        return str(error)
    return ""


def run_case(case):
    parser = argparse.ArgumentParser()
    add_model_options(parser)
    torch.manual_seed(dist.get_rank())  # The pipeline must make the ranks' weights agree.
    subject = load_subject(parser.parse_args(case["model"]), meta=False)
    model = subject.model
    pipeline = Pipeline(model, subject.inputs, case["plan"], partial(loss_of, model), schedule=case["schedule"])
    alone = copy.deepcopy(model)
    twins = dict(zip(model.parameters(), alone.parameters(), strict=True))
    optimizers = [torch.optim.SGD(parameters, lr=0.01) for parameters in (pipeline.parameters(), alone.parameters())]
    size = pipeline.batch_size
    report = {"gradient_error": 0.0, "loss_error": 0.0}

    for step in range(2):
        torch.manual_seed(100 + step)
        inputs, target = random_batch(subject.inputs, size * pipeline.plan.dp), torch.randn(size * pipeline.plan.dp, 1)
        alone.zero_grad()
        expected = loss_of(alone, alone(*inputs.args, **inputs.kwargs), target)
        expected.backward()

        rows = slice(pipeline.replica * size, (pipeline.replica + 1) * size)
        sent.clear()
        loss = pipeline.step(inputs.map(lambda tensor, rows=rows: tensor[rows]), target[rows])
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
    if loss is not None and hasattr(model, "log_variance"):
        report["refusals"] = [refusal(pipeline, p) for p in (model.blocks[0].weight, alone.log_variance)]
    return report


def main(folder, rank, ranks):
    store = dist.FileStore(str(folder / "store"), ranks)
    dist.init_process_group("gloo", store=store, rank=rank, world_size=ranks, timeout=datetime.timedelta(minutes=3))
    count_sends()
    cases = json.loads((folder / "cases.json").read_text())
    (folder / f"report{rank}.json").write_text(json.dumps({name: run_case(case) for name, case in cases.items()}))
    dist.destroy_process_group()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
