"""Builds a diffusers or transformers model from its config.json, with inputs for one sample."""

import importlib
import inspect
import json
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from .errors import InputError, summary
from .files import read_text

DEFAULT_SEQUENCE = 2048
UNET_TEXT_TOKENS = 77


@dataclass(frozen=True)
class Sizes:
    latent: tuple[int, int] | None = None
    context: int | None = None


def read_config(path: Path) -> dict[str, Any]:
    if path.is_dir():
        places = [path / folder / "config.json" for folder in ("", "unet", "transformer")]
        path = next((place for place in places if place.is_file()), places[0])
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
    name = type(model).__name__
    if "unet" in name.lower():
        return "unet"
    if name.endswith(("ForCausalLM", "LMHeadModel")):
        return "language_model"
    return "diffusion_transformer" if type(model).__module__.startswith("diffusers.models.transformers") else "unknown"


def example_inputs(model: torch.nn.Module, sizes: Sizes) -> dict[str, Any]:
    """Random inputs for the classes that it knows, and otherwise none."""
    config: Any = model.config
    if family_of(model) == "language_model":
        if sizes.latent:
            raise InputError("--latent: a language model has none; give its sequence length with --context")
        tokens = sizes.context or min(DEFAULT_SEQUENCE, getattr(config, "max_position_embeddings", DEFAULT_SEQUENCE))
        return {"input_ids": torch.randint(config.vocab_size, (1, tokens))}
    make = INPUT_MAKERS.get(type(model).__name__)
    if make is None:
        return {}
    side = config.get("sample_size") or (128 if make is flux_inputs else None)
    latent = sizes.latent or ((side, side) if isinstance(side, int) else side)
    if not latent:
        raise InputError("the config has no sample_size; give --latent")
    height, width = latent
    inputs = make(config, torch.randn(1, config.in_channels, height, width), sizes.context)
    accepted = inspect.signature(model.forward).parameters
    return {key: item for key, item in inputs.items() if key in accepted}


def whole_numbers(*shape: int) -> torch.Tensor:
    return torch.zeros(shape, dtype=torch.int64)


def time_step() -> torch.Tensor:
    return torch.randint(1000, (1,))


def unet_inputs(config: Any, latent: torch.Tensor, context: int | None) -> dict[str, Any]:
    inputs: dict[str, Any] = {"sample": latent, "timestep": time_step()}
    if width := config.get("encoder_hid_dim") or config.get("cross_attention_dim"):
        width = width if isinstance(width, int) else width[0]
        inputs["encoder_hidden_states"] = torch.randn(1, context or UNET_TEXT_TOKENS, width)
    if config.get("class_embed_type") in ("projection", "simple_projection"):
        inputs["class_labels"] = torch.randn(1, config.projection_class_embeddings_input_dim)
    elif config.get("class_embed_type") == "identity":
        inputs["class_labels"] = torch.randn(1, config.get("time_embedding_dim") or 4 * config.block_out_channels[0])
    elif config.get("num_class_embeds") or config.get("class_embed_type"):
        inputs["class_labels"] = whole_numbers(1)
    if config.get("time_cond_proj_dim"):
        inputs["timestep_cond"] = torch.randn(1, config.time_cond_proj_dim)
    if config.get("addition_embed_type") == "text_time":
        # SDXL has six time ids, and its refiner five. Only the total width matters.
        pooled = config.projection_class_embeddings_input_dim - 6 * config.addition_time_embed_dim
        inputs["added_cond_kwargs"] = {"text_embeds": torch.randn(1, pooled), "time_ids": torch.randn(1, 6)}
    return inputs


def video_inputs(config: Any, latent: torch.Tensor, context: int | None) -> dict[str, Any]:
    time_ids = config.projection_class_embeddings_input_dim // config.addition_time_embed_dim
    frames = torch.randn(1, config.num_frames, *latent.shape[1:])
    return unet_inputs(config, frames, context or 1) | {"added_time_ids": torch.randn(1, time_ids)}


def dit_inputs(config: Any, latent: torch.Tensor, context: int | None) -> dict[str, Any]:
    return {"hidden_states": latent, "timestep": time_step(), "class_labels": whole_numbers(1)}


def pixart_inputs(config: Any, latent: torch.Tensor, context: int | None) -> dict[str, Any]:
    text = torch.randn(1, context or 300, config.caption_channels or config.cross_attention_dim)
    added = {"resolution": torch.randn(1, 2), "aspect_ratio": torch.randn(1, 1)}
    return {"hidden_states": latent, "timestep": time_step(), "encoder_hidden_states": text, "added_cond_kwargs": added}


def sd3_inputs(config: Any, latent: torch.Tensor, context: int | None) -> dict[str, Any]:
    return {
        "hidden_states": latent,
        "timestep": time_step(),
        "encoder_hidden_states": torch.randn(1, context or 333, config.joint_attention_dim),
        "pooled_projections": torch.randn(1, config.pooled_projection_dim),
    }


def flux_inputs(config: Any, latent: torch.Tensor, context: int | None) -> dict[str, Any]:
    tokens, text_tokens = (latent.shape[2] // 2) * (latent.shape[3] // 2), context or 512
    return sd3_inputs(config, torch.randn(1, tokens, config.in_channels), text_tokens) | {
        "img_ids": torch.zeros(tokens, 3),
        "txt_ids": torch.zeros(text_tokens, 3),
        "guidance": torch.ones(1) if config.guidance_embeds else None,
    }


def hunyuan_inputs(config: Any, latent: torch.Tensor, context: int | None) -> dict[str, Any]:
    if context not in (None, config.text_len + config.text_len_t5):
        raise InputError("--context: the config fixes it; use --set text_len=N and --set text_len_t5=N")
    tokens = (latent.shape[2] // config.patch_size) * (latent.shape[3] // config.patch_size)
    inputs = {
        "hidden_states": latent,
        "timestep": time_step().float(),
        "encoder_hidden_states": torch.randn(1, config.text_len, config.cross_attention_dim),
        "text_embedding_mask": torch.ones(1, config.text_len),
        "encoder_hidden_states_t5": torch.randn(1, config.text_len_t5, config.cross_attention_dim_t5),
        "text_embedding_mask_t5": torch.ones(1, config.text_len_t5),
        "image_rotary_emb": tuple(torch.randn(tokens, config.attention_head_dim) for _ in range(2)),
    }
    if config.use_style_cond_and_image_meta_size:
        inputs |= {"image_meta_size": torch.randn(1, 6), "style": whole_numbers(1)}
    return inputs


INPUT_MAKERS = {
    "UNet2DModel": unet_inputs,
    "UNet2DConditionModel": unet_inputs,
    "UNetSpatioTemporalConditionModel": video_inputs,
    "DiTTransformer2DModel": dit_inputs,
    "PixArtTransformer2DModel": pixart_inputs,
    "SD3Transformer2DModel": sd3_inputs,
    "FluxTransformer2DModel": flux_inputs,
    "HunyuanDiT2DModel": hunyuan_inputs,
}
