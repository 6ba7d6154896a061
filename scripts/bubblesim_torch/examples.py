"""Makes random inputs of one sample for the diffusers and transformers classes that it knows."""

import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch

from .configs import family_of
from .errors import InputError
from .sizes import Pipeline, Sample, Sizes, sample_of

DEFAULT_SEQUENCE = 2048
UNET_TEXT_TOKENS = 77
PIPELINE_KEYS = {"expand_timesteps"}  # Settings of a pipeline that change what its model is given.
Arguments = dict[str, Any]


def example_inputs(
    model: torch.nn.Module, written: dict[str, Any], sizes: Sizes, autoencoder: dict[str, Any]
) -> tuple[Arguments, dict[str, int]]:
    """With the trace's `sample`. Both are empty for an unknown class. `written` is the config as its files have it."""
    config: Any = model.config
    if family_of(model) == "language_model":
        if sizes.latent or sizes.resolution or sizes.frames:
            option = "--latent" if sizes.latent else "--resolution" if sizes.resolution else "--frames"
            raise InputError(f"{option}: a language model has none; give its sequence length with --context")
        tokens = sizes.context or min(DEFAULT_SEQUENCE, getattr(config, "max_position_embeddings", DEFAULT_SEQUENCE))
        return {"input_ids": torch.randint(config.vocab_size, (1, tokens))}, {}
    if type(model).__name__ not in KNOWN_CLASSES:
        return {}, {}
    make, pipeline_of = KNOWN_CLASSES[type(model).__name__]
    pipeline = pipeline_of(config)
    # bubblesim's own presets state their size in pixels, where their class has no key for one.
    if pixels := written.get("_resolution"):
        height, width = both_sides(pixels)
        pipeline = replace(pipeline, latent=(height // pipeline.space, width // pipeline.space))
    sample = sample_of(sizes, pipeline, autoencoder)
    sample = replace(sample, expand_timesteps=written.get("expand_timesteps"))
    accepted = inspect.signature(model.forward).parameters
    return {key: item for key, item in make(config, sample).items() if key in accepted}, sample.as_counted


def both_sides(size: int | list[int]) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size[0], size[-1])


def image_pipeline(config: Any) -> Pipeline:
    size = config.get("sample_size")
    return Pipeline(both_sides(size) if size else None, config.get("patch_size") or 1)


def unet_pipeline(config: Any) -> Pipeline:
    upscaler = (config.in_channels, config.out_channels) == (7, 4)
    return replace(image_pipeline(config), space=1 if config.in_channels <= 3 else 4 if upscaler else 8)


def packed_pipeline(_: Any) -> Pipeline:
    """It packs each 2 × 2 cells of the latent into one token before the model sees them."""
    return Pipeline((128, 128), 2)


def wan_pipeline(config: Any) -> Pipeline:
    # Wan 2.2's 5B model has an autoencoder of its own, with more channels.
    if config.out_channels == 48:
        return Pipeline((44, 80), config.patch_size[1], space=16, frames=121)
    return Pipeline((60, 104), config.patch_size[1], frames=81)


def cogvideox_pipeline(config: Any) -> Pipeline:
    latent = (config.sample_height, config.sample_width)
    return Pipeline(latent, config.patch_size, frames=config.sample_frames, time=config.temporal_compression_ratio)


def image(config: Any, sample: Sample) -> torch.Tensor:
    return torch.randn(1, config.in_channels, sample.height, sample.width)


def video(config: Any, sample: Sample) -> torch.Tensor:
    return torch.randn(1, config.in_channels, sample.frames, sample.height, sample.width)


def whole_numbers(*shape: int) -> torch.Tensor:
    return torch.zeros(shape, dtype=torch.int64)


def time_step() -> torch.Tensor:
    return torch.randint(1000, (1,))


def text_conditioned(latent: torch.Tensor, tokens: int, width: int) -> Arguments:
    return {"hidden_states": latent, "timestep": time_step(), "encoder_hidden_states": torch.randn(1, tokens, width)}


def with_text_mask(inputs: Arguments) -> Arguments:
    return inputs | {"encoder_attention_mask": torch.ones(inputs["encoder_hidden_states"].shape[:2], dtype=torch.bool)}


def with_guidance(config: Any, inputs: Arguments) -> Arguments:
    return inputs | {"guidance": torch.ones(1) if config.get("guidance_embeds") else None}


def unet_inputs(config: Any, sample: Sample) -> Arguments:
    inputs: Arguments = {"sample": image(config, sample), "timestep": time_step()}
    if width := config.get("encoder_hid_dim") or config.get("cross_attention_dim"):
        width = width if isinstance(width, int) else width[0]
        inputs["encoder_hidden_states"] = torch.randn(1, sample.context or UNET_TEXT_TOKENS, width)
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


def svd_inputs(config: Any, sample: Sample) -> Arguments:
    time_ids = config.projection_class_embeddings_input_dim // config.addition_time_embed_dim
    return unet_inputs(config, replace(sample, context=sample.context or 1)) | {
        "sample": video(config, sample).transpose(1, 2).contiguous(),
        "added_time_ids": torch.randn(1, time_ids),
    }


def dit_inputs(config: Any, sample: Sample) -> Arguments:
    return {"hidden_states": image(config, sample), "timestep": time_step(), "class_labels": whole_numbers(1)}


def pixart_inputs(config: Any, sample: Sample) -> Arguments:
    width = config.caption_channels or config.cross_attention_dim
    added = {"resolution": torch.randn(1, 2), "aspect_ratio": torch.randn(1, 1)}
    return text_conditioned(image(config, sample), sample.context or 300, width) | {"added_cond_kwargs": added}


def sana_inputs(config: Any, sample: Sample) -> Arguments:
    inputs = text_conditioned(image(config, sample), sample.context or 300, config.caption_channels)
    return with_guidance(config, inputs)


def lumina_inputs(config: Any, sample: Sample) -> Arguments:
    return with_text_mask(text_conditioned(image(config, sample), sample.context or 256, config.cap_feat_dim))


def sd3_inputs(config: Any, sample: Sample) -> Arguments:
    inputs = text_conditioned(image(config, sample), sample.context or 333, config.joint_attention_dim)
    return inputs | {"pooled_projections": torch.randn(1, config.pooled_projection_dim)}


def packed_inputs(config: Any, sample: Sample) -> Arguments:
    latent = torch.randn(1, (sample.height // 2) * (sample.width // 2), config.in_channels)
    return with_guidance(config, text_conditioned(latent, sample.context or 512, config.joint_attention_dim))


def flux_inputs(config: Any, sample: Sample) -> Arguments:
    inputs = packed_inputs(config, sample)
    if width := config.get("pooled_projection_dim"):
        inputs["pooled_projections"] = torch.randn(1, width)
    for ids, tokens in (("img_ids", "hidden_states"), ("txt_ids", "encoder_hidden_states")):
        inputs[ids] = torch.zeros(inputs[tokens].shape[1], len(config.axes_dims_rope))
    return inputs


def qwen_inputs(config: Any, sample: Sample) -> Arguments:
    inputs = packed_inputs(config, sample)
    tokens = inputs["encoder_hidden_states"].shape[1]
    return inputs | {"img_shapes": [(1, sample.height // 2, sample.width // 2)], "txt_seq_lens": [tokens]}


def hunyuan_inputs(config: Any, sample: Sample) -> Arguments:
    if sample.context not in (None, config.text_len + config.text_len_t5):
        raise InputError("--context: the config fixes it; use --set text_len=N and --set text_len_t5=N")
    tokens = (sample.height // config.patch_size) * (sample.width // config.patch_size)
    inputs = {
        "hidden_states": image(config, sample),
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


def wan_inputs(config: Any, sample: Sample) -> Arguments:
    inputs = text_conditioned(video(config, sample), sample.context or 512, config.text_dim)
    # Wan 2.2's 5B model gives every token a time step of its own.
    if sample.expand_timesteps or (sample.expand_timesteps is None and config.out_channels == 48):
        tokens = sample.frames * sample.height * sample.width // math.prod(config.patch_size)
        inputs["timestep"] = whole_numbers(1, tokens)
    if config.image_dim:
        if sample.context not in (None, 512):
            raise InputError("--context: diffusers fixes it at 512 beside an image; drop the option")
        # CLIP's tokens of the first frame, and of the last too where the model has positions for both.
        images = torch.randn(2 if config.get("pos_embed_seq_len") else 1, 257, config.image_dim)
        inputs["encoder_hidden_states_image"] = images
    return inputs


def hunyuan_video_inputs(config: Any, sample: Sample) -> Arguments:
    inputs = text_conditioned(video(config, sample), sample.context or 256, config.text_embed_dim)
    inputs["pooled_projections"] = torch.randn(1, config.pooled_projection_dim)
    return with_guidance(config, with_text_mask(inputs))


def cogvideox_inputs(config: Any, sample: Sample) -> Arguments:
    # The pipeline fills up the last patch of frames.
    patch_frames = config.patch_size_t or 1
    patches = -(-sample.frames // patch_frames)
    latent = video(config, replace(sample, frames=patches * patch_frames)).transpose(1, 2).contiguous()
    inputs = text_conditioned(latent, sample.context or config.max_text_seq_length, config.text_embed_dim)
    if config.use_rotary_positional_embeddings:
        tokens = patches * (sample.height // config.patch_size) * (sample.width // config.patch_size)
        inputs["image_rotary_emb"] = tuple(torch.randn(tokens, config.attention_head_dim) for _ in range(2))
    return inputs | {"ofs": torch.ones(1) if config.ofs_embed_dim else None}


KNOWN_CLASSES: dict[str, tuple[Callable[[Any, Sample], Arguments], Callable[[Any], Pipeline]]] = {
    "UNet2DModel": (unet_inputs, lambda config: replace(image_pipeline(config), space=1)),
    "UNet2DConditionModel": (unet_inputs, unet_pipeline),
    "UNetSpatioTemporalConditionModel": (
        svd_inputs,
        lambda config: replace(image_pipeline(config), frames=config.num_frames, time=1),
    ),
    "DiTTransformer2DModel": (dit_inputs, image_pipeline),
    "PixArtTransformer2DModel": (pixart_inputs, image_pipeline),
    "SanaTransformer2DModel": (sana_inputs, lambda config: replace(image_pipeline(config), space=32)),
    "Lumina2Transformer2DModel": (lumina_inputs, image_pipeline),
    "SD3Transformer2DModel": (sd3_inputs, image_pipeline),
    "FluxTransformer2DModel": (flux_inputs, packed_pipeline),
    "Flux2Transformer2DModel": (flux_inputs, packed_pipeline),
    "QwenImageTransformer2DModel": (qwen_inputs, packed_pipeline),
    "HunyuanDiT2DModel": (hunyuan_inputs, image_pipeline),
    "WanTransformer3DModel": (wan_inputs, wan_pipeline),
    "HunyuanVideoTransformer3DModel": (
        hunyuan_video_inputs,
        lambda config: Pipeline((90, 160), config.patch_size, frames=129),
    ),
    "CogVideoXTransformer3DModel": (cogvideox_inputs, cogvideox_pipeline),
}
