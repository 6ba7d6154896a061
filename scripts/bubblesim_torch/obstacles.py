"""What a model can do in its forward pass that a replay of its calls would not repeat."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Obstacle:
    remedy: str
    for_trace: str = ""  # What it means for a trace, if anything.


ONE_INPUT = "the trace holds for this input only"
ONE_PASS = "the trace holds for this pass only"

VARYING_CALLS = Obstacle("a pipeline needs a model that makes the same calls in every pass", ONE_INPUT)
HOST_RANDOM = Obstacle("a pipeline would keep one draw, so use torch.rand and torch.where, or give an input", ONE_PASS)
COUNTER = Obstacle("keep it in a buffer and change that in place or, for a cache, run the model once first", ONE_PASS)
AUTOCAST = Obstacle("cast the modules and their inputs instead", "the trace has the types and times without it")
BACKWARD_HOOK = Obstacle("a pipeline would not call it, so use a torch.autograd.Function instead")
PARAMETER_WRITE = Obstacle("other microbatches still need the old value, so do it after the optimizer's step")
DATA_ASSIGNMENT = Obstacle("use copy_ instead, and on a parameter only after the optimizer's step")
