description: Eager PyTorch under xDiT
gpus:
  other: {}
