"""The casts of CUDA's autocast, which PyTorch does not make on the meta device."""

from collections.abc import Callable
from typing import Any

import torch

from .graph import function_name, map_leaves

# The functions behind the lists in ATen/autocast_mode.h that models call in their forward pass.
NARROW = {
    *("linear", "matmul", "__matmul__", "mm", "bmm", "mv", "addmm", "addmv", "baddbmm", "einsum", "prelu"),
    *(f"conv{kind}{sides}d" for kind in ("", "_transpose") for sides in (1, 2, 3)),
    "scaled_dot_product_attention",
}
WIDE = {
    *("layer_norm", "group_norm", "rms_norm", "norm", "normalize", "softmax", "log_softmax", "softplus", "interpolate"),
    *("exp", "expm1", "log", "log1p", "pow", "__pow__", "__rpow__", "reciprocal", "rsqrt"),
    *("sum", "prod", "cumsum", "cumprod", "logsumexp", "cross_entropy", "mse_loss", "l1_loss"),
}


def with_casts(
    function: Callable[..., Any], arguments: Any, cast: Callable[[torch.Tensor, torch.dtype], torch.Tensor]
) -> Any:
    """The arguments as the function would get them under `torch.autocast("cuda", torch.bfloat16)`."""
    name = function_name(function)
    if name not in NARROW and name not in WIDE:
        return arguments
    dtype = torch.bfloat16 if name in NARROW else torch.float32

    def change(item: Any) -> Any:
        eligible = isinstance(item, torch.Tensor) and item.is_floating_point() and item.dtype != torch.float64
        return cast(item, dtype) if eligible and item.dtype != dtype else item

    return map_leaves(arguments, change)
