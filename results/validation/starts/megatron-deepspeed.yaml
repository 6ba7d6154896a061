description: Megatron-DeepSpeed
flags: {kernels: fused, attention: plain, scatter-gather: on}
gpus:
  other: {optimizer_passes: 1.5}  # a fused step, with clipping and copies
