description: torchtitan with FSDP2
flags: {gradient-precision: 32}
gpus:
  other: {optimizer_passes: 1.5}  # a fused step, with clipping and copies
