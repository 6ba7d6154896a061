"""The command-line options that name a model and its inputs, which profiling and training share."""

import argparse
import importlib
import json
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from . import configs, examples
from .errors import InputError, summary
from .inputs import Inputs, forward_parameters
from .layers import Granularity
from .sizes import Sizes

FLOAT_TYPES = ("bfloat16", "float16", "float32", "float64")
SIZE_OPTIONS = "--latent, --resolution, --frames, --context"
INPUT_TYPES = ("int64", "int32", "bool", *FLOAT_TYPES)


@dataclass(frozen=True)
class Subject:
    name: str
    model: torch.nn.Module
    inputs: Inputs
    granularity: Granularity
    sample: dict[str, int] = field(default_factory=dict)  # Its pixels and frames, where they are known.


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not allowed; give a whole number from 1")
    return int(text)


def shape(text: str) -> list[int]:
    return [positive(side) for side in re.split("[xX,]", text)]


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", help="a diffusers or transformers config.json, its folder, or MODULE:FACTORY (or FILE.py:FACTORY)")
    add("--latent", type=shape, metavar="N|HxW", help="of a config: the latent's size (default: the model's own)")
    add("--resolution", type=shape, metavar="N|HxW", help="of a config: the size in pixels, in place of --latent")
    add("--frames", type=positive, metavar="N", help="of a video model's config: frames of the video")
    add("--context", type=positive, metavar="N", help="of a config: text tokens, or a language model's sequence")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change the config; may repeat")
    add(
        "--input",
        action="append",
        default=[],
        metavar="NAME=SHAPE[:TYPE]",
        help="a keyword argument of forward: random, as x=1x3x64x64 or t=1:int64, or a list, as n=[77]; may repeat",
    )
    add("--dtype", choices=FLOAT_TYPES, help="cast the model (default: bfloat16 for a config, else as it is built)")
    add("--split", action="append", default=[], metavar="GLOB", help="cut up modules of this class or path")
    add("--keep", action="append", default=[], metavar="GLOB", help="keep modules of this class or path whole")


def load_subject(options: argparse.Namespace, *, meta: bool) -> Subject:
    """With `meta`, the weights take no memory. A config's inputs are real either way."""
    path = Path(options.model)
    dtype = getattr(torch, options.dtype) if options.dtype else None
    if path.exists() or ":" not in options.model:
        if path.suffix == ".py":
            raise InputError(f"{path}: name the function that builds the model, as in {path}:build")
        name = path.resolve().parent.name if path.name == "config.json" else path.resolve().stem
        model, given, sample = from_config(path, options, meta)
        dtype = dtype or torch.bfloat16
    else:
        if options.set or sizes_of(options) != Sizes():
            raise InputError(f"{SIZE_OPTIONS} and --set change a config; a factory chooses its own sizes")
        name = options.model.rpartition(":")[2]
        model, given = from_factory(options.model, meta)
        sample = {}

    inputs = Inputs.of(given)
    if dtype is not None:
        torch.nn.Module.to(model, dtype)
        inputs = inputs.map(lambda tensor: tensor.to(dtype) if tensor.is_floating_point() else tensor)
    dtype = next((p.dtype for p in model.parameters() if p.is_floating_point()), dtype or torch.float32)
    inputs = Inputs(inputs.args, inputs.kwargs | dict(parse_input(text, dtype) for text in options.input))
    if not inputs.tensors():
        names = ", ".join(item.name for item in forward_parameters(model) if item.default in (None, item.empty))
        kind = type(model).__name__
        raise InputError(f"the inputs of {kind} are unknown; give each with --input NAME=SHAPE (it takes {names})")
    return Subject(name, model, inputs, Granularity(options.split, options.keep), sample)


def sizes_of(options: argparse.Namespace) -> Sizes:
    def sides(option: str, given: list[int] | None) -> tuple[int, int] | None:
        if given and len(given) > 2:
            raise InputError(f"{option}: give one side, or height x width, such as 96x168")
        return (given[0], given[-1]) if given else None

    if options.latent and options.resolution:
        raise InputError("--resolution: --latent gives the size too; drop one of them")
    latent, pixels = sides("--latent", options.latent), sides("--resolution", options.resolution)
    return Sizes(latent, options.context, pixels, options.frames)


def from_config(path: Path, options: argparse.Namespace, meta: bool) -> tuple[torch.nn.Module, Any, dict[str, int]]:
    path = configs.config_file(path)
    config = configs.read_config(path)
    changes = dict(map(parse_setting, options.set))
    sizes = sizes_of(options)
    model = guarded(f"{path}: the model cannot be built", lambda: configs.build_model(config | changes), meta)
    for key in changes:
        if key not in config and key not in configs.known_keys(model) | examples.PIPELINE_KEYS:
            raise InputError(f"--set: the config has no key {key!r}; check its spelling")
    if (config | changes).get("quantization_config"):
        print("warning: the trace has the weights unquantised; give bubblesim --weights with it", file=sys.stderr)
    index, beside = (configs.pipeline_file(path, name) for name in ("model_index.json", "vae/config.json"))
    written = index | config | changes
    inputs, sample = guarded(
        f"{path}: its inputs cannot be made", lambda: examples.example_inputs(model, written, sizes, beside), False
    )
    if not inputs and sizes != Sizes():
        raise InputError(f"{SIZE_OPTIONS} do not apply to {type(model).__name__}; use --input NAME=SHAPE")
    return model, inputs, sample


def from_factory(spec: str, meta: bool) -> tuple[torch.nn.Module, Any]:
    source, _, name = spec.rpartition(":")
    folder = Path.cwd()
    if source.endswith(".py"):
        folder, source = Path(source).resolve().parent, Path(source).stem
    sys.path.insert(0, str(folder))
    factory = guarded(f"{spec} cannot be imported", lambda: getattr(importlib.import_module(source), name), False)
    built = guarded(f"{spec} failed", factory, meta)
    model, inputs = built if isinstance(built, tuple) and len(built) == 2 else (built, {})
    if not isinstance(model, torch.nn.Module):
        raise InputError(f"{spec} returned a {type(model).__name__}; return a module, or a module and its inputs")
    return model, inputs


def guarded(what: str, action: Callable[[], Any], meta: bool) -> Any:
    """Runs other people's code, whose prints must not end up in a trace on standard output."""
    try:
        with torch.device("meta") if meta else nullcontext(), redirect_stdout(sys.stderr):
            return action()
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{what} ({summary(error)})") from error


def parse_setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set: {text!r} has no value; write it like layers_per_block=3")
    for spelling in (value, f"[{value}]"):
        try:
            return key, json.loads(spelling)
        except json.JSONDecodeError:
            continue
    return key, value


def parse_input(text: str, dtype: torch.dtype) -> tuple[str, Any]:
    if listed := re.fullmatch(r"(\w+)=(\[.*)", text):
        with suppress(json.JSONDecodeError):
            return listed[1], json.loads(listed[2])
    parts = re.fullmatch(rf"(\w+)=([1-9]\d*(?:[x,][1-9]\d*)*)(?::({'|'.join(INPUT_TYPES)}))?", text)
    if not parts:
        raise InputError(f"--input: {text!r} is not allowed; write it like x=1x3x64x64 or t=1:int64")
    dtype = getattr(torch, parts[3]) if parts[3] else dtype
    fill = torch.randn if dtype.is_floating_point else torch.ones
    return parts[1], fill(shape(parts[2]), dtype=dtype)


def checked_device(name: str) -> torch.device:
    try:
        device = torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"--device: {name!r} cannot be used ({summary(error)}); try cpu or cuda") from error
    return device
