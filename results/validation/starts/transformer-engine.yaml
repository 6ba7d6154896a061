description: Megatron-LM or NeMo with TransformerEngine
flags: {kernels: fused}
attention_kernels: {other: fastest}
gpus:
  other: {optimizer_passes: 1.5}  # a fused step, with clipping and copies
