"""Builds a diffusers or transformers model from its config.json."""

import importlib
import inspect
import json
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from .errors import InputError, summary
from .files import read_text


def config_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    places = [path / folder / "config.json" for folder in ("", "unet", "transformer")]
    return next((place for place in places if place.is_file()), places[0])


def pipeline_file(path: Path, name: str) -> dict[str, Any]:
    """That config of the pipeline whose denoiser has the config `path`; empty if there is none."""
    folder = path.resolve().parent
    file = folder.parent / name
    return read_config(file) if folder.name.startswith(("unet", "transformer")) and file.is_file() else {}


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON ({error.msg}); mend it") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply; check that it is a model's config.json") from error
    if not isinstance(config, dict) or config.keys().isdisjoint(["_class_name", "model_type", "architectures"]):
        raise InputError(f"{path}: has neither _class_name (diffusers) nor model_type (transformers); add one")
    return config


def library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise InputError(f"this config needs {name} ({summary(error)}); install it") from error


def build_model(config: dict[str, Any]) -> torch.nn.Module:
    """With random weights. Nothing is downloaded, and no code named by the config is run."""
    if config.get("inner_block_pairs"):
        raise InputError(
            "inner_block_pairs: diffusers would leave these blocks out; give the config to bubblesim itself, "
            "or profile your own module as MODULE:FACTORY"
        )
    if "_class_name" in config:
        diffusers = library("diffusers")
        kind: Any = getattr(diffusers, str(config["_class_name"]), None)
        if not (isinstance(kind, type) and issubclass(kind, diffusers.ModelMixin)):
            raise InputError(f"_class_name: diffusers has no model {config['_class_name']!r}; give MODULE:FACTORY")
        model_class: Any = kind
        if config["_class_name"] == "Transformer2DModel" and config.get("norm_type") == "ada_norm_single":
            model_class = diffusers.PixArtTransformer2DModel
        model: torch.nn.Module = model_class.from_config(config)
    else:
        transformers = library("transformers")
        model_type = (
            config.get("model_type") or getattr(transformers, config["architectures"][0]).config_class.model_type
        )
        settings = transformers.AutoConfig.for_model(**config | {"model_type": model_type, "use_cache": False})
        model = transformers.AutoModelForCausalLM.from_config(settings, trust_remote_code=False)
    return model


def known_keys(model: torch.nn.Module) -> set[str]:
    """The settings that the model's class reads from a config."""
    kind = getattr(model, "config_class", type(model))
    return set(inspect.signature(kind).parameters)


def family_of(model: torch.nn.Module) -> str:
    # PEFT puts the model inside two others.
    while type(model).__module__.startswith("peft.") and len(parts := list(model.children())) == 1:
        model = parts[0]
    name = type(model).__name__
    if "unet" in name.lower():
        return "unet"
    if name.endswith(("ForCausalLM", "LMHeadModel")):
        return "language_model"
    return "diffusion_transformer" if type(model).__module__.startswith("diffusers.models.transformers") else "unknown"
