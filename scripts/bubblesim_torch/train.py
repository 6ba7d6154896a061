"""Trains a model on random data by a saved plan: a check of the plan, and a training loop to copy."""

import argparse
import os
import sys
import time
from typing import Any

import torch
from torch.utils import _pytree as pytree

from .agreement import all_or_none
from .errors import InputError, exit_status
from .model_options import add_model_options, load_subject, positive
from .pipeline import Pipeline
from .torchrun import process_group

EXAMPLE = """example:
  torchrun --nproc-per-node 2 -m bubblesim_torch.train my-unet/ --plan plan.yaml --schedule order.csv"""


def mean_square(output: Any, _target: Any) -> torch.Tensor:
    """Stands in for the real loss."""
    prediction: torch.Tensor = next(leaf for leaf in pytree.tree_leaves(output) if isinstance(leaf, torch.Tensor))
    return prediction.float().square().mean()


def train(options: argparse.Namespace) -> None:
    if "RANK" not in os.environ:
        raise InputError("start this with torchrun, which starts a process for each GPU of the plan")
    with process_group(options.device) as device:
        torch.manual_seed(0)
        with all_or_none(device):
            subject = load_subject(options, meta=False)
        pipeline = Pipeline(
            subject.model,
            subject.inputs,
            options.plan,
            mean_square,
            schedule=options.schedule,
            device=device,
            split=options.split,
            keep=options.keep,
        )
        optimizer = pipeline.optimizer(torch.optim.AdamW, lr=1e-4)
        done = pipeline.load(options.resume, optimizer) if options.resume else 0
        batch = subject.inputs.with_batch(pipeline.batch_size)
        for step in range(done + 1, done + options.steps + 1):
            began = time.perf_counter()
            loss = pipeline.step(batch, None)
            optimizer.step()
            if loss is not None and pipeline.replica == 0:
                skipped = ", skipped after an overflow" if optimizer.skipped else ""
                print(f"step {step}: loss {loss.item():.4f}, {time.perf_counter() - began:.3f} s{skipped}", flush=True)
        if options.save:
            pipeline.save(options.save, optimizer, done + options.steps)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="bubblesim_torch.train",
        description=__doc__,
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_model_options(parser)
    parser.add_argument("--plan", required=True, metavar="FILE", help="from bubblesim's --save-plan")
    parser.add_argument("--schedule", metavar="FILE.csv", help="from its --export-schedule (default: the plan's order)")
    parser.add_argument("--device", default="cpu", help="cpu (the default) or cuda")
    parser.add_argument("--steps", type=positive, default=3, metavar="N", help="optimizer steps (default: 3)")
    parser.add_argument("--save", metavar="DIR", help="write a checkpoint there after the last step")
    parser.add_argument("--resume", metavar="DIR", help="go on from the checkpoint there")
    options = parser.parse_args()
    return exit_status(lambda: train(options))


if __name__ == "__main__":
    sys.exit(main())
