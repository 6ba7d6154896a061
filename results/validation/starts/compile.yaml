description: torch.compile
flags: {kernels: fused}
gpus:
  other: {}
