"""The size of one sample: from pixels and frames, as users count them, to the latent that a denoiser sees."""

from dataclasses import dataclass
from typing import Any

from .errors import InputError


@dataclass(frozen=True)
class Sizes:
    """As the command line gives them."""

    latent: tuple[int, int] | None = None
    context: int | None = None
    resolution: tuple[int, int] | None = None
    frames: int | None = None


@dataclass(frozen=True)
class Pipeline:
    """What a model's pipeline takes."""

    latent: tuple[int, int] | None  # Where no option gives a size.
    patch: int = 1  # The side of a token, in the latent.
    space: int = 8  # The pixels of a side that the autoencoder turns into one.
    frames: int | None = None  # Where no option gives them; None for an image.
    time: int = 4  # The frames after the first that the autoencoder turns into one.


@dataclass(frozen=True)
class Sample:
    height: int  # These three are of the latent.
    width: int
    frames: int
    context: int | None
    as_counted: dict[str, int]  # The `sample` of a trace.
    expand_timesteps: bool | None = None  # The pipeline's setting, if it is known.


def compression(autoencoder: dict[str, Any], usual: Pipeline) -> tuple[int, int]:
    """In space and time. Newer configs state it; in the others every level but the last halves the sides."""
    space = autoencoder.get("scale_factor_spatial") or autoencoder.get("spatial_compression_ratio")
    for key in ("block_out_channels", "encoder_block_out_channels", "dim_mult"):
        if not space and autoencoder.get(key):
            folded = (autoencoder.get("patch_size") or 1) if key == "dim_mult" else 1
            space = 2 ** (len(autoencoder[key]) - 1) * folded
    time = autoencoder.get("scale_factor_temporal") or autoencoder.get("temporal_compression_ratio")
    return space or usual.space, time if time and usual.time > 1 else usual.time


def sample_of(sizes: Sizes, pipeline: Pipeline, autoencoder: dict[str, Any]) -> Sample:
    space, time = compression(autoencoder, pipeline)
    option, scale = ("--resolution", space) if sizes.resolution else ("--latent", 1)
    sides = sizes.resolution or sizes.latent or pipeline.latent
    if not sides:
        raise InputError("the config has no sample_size; give --resolution or --latent")
    for side in sides:
        if side % (step := scale * pipeline.patch):
            raise InputError(
                f"{option}: a side of {side} does not divide into this model's patches; give a multiple of {step}, "
                f"such as {side - side % step + step}"
            )
    if sizes.frames and not pipeline.frames:
        raise InputError("--frames: this model makes images; drop the option")
    frames = sizes.frames or pipeline.frames or 1
    if extra := (frames - 1) % time:
        raise InputError(
            f"--frames: this model takes {time} k + 1 frames, not {frames}; "
            f"give {frames - extra} or {frames - extra + time}"
        )
    height, width = (side // scale for side in sides)
    counted = {"height": height * space, "width": width * space, "frames": frames}
    return Sample(height, width, (frames - 1) // time + 1, sizes.context, counted)
