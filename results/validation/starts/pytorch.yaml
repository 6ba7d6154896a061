description: Eager PyTorch with diffusers
attention_kernels: {b200: fastest, other: flash2}
gpus:
  other: {}
