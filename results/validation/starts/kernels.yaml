description: Single products and attentions
gpus:
  other: {flash2_efficiency: 0}  # no table has it beside a faster kernel
