description: NCCL inside a node
gpus:
  a100: {switch_efficiency: 0}  # it has no in-switch reduction
  other: {}
