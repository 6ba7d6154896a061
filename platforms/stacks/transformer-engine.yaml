# Written by scripts/calibrate.
format: 1
description: Megatron-LM with TransformerEngine
flags: {kernels: fused}
gpus:
  b200:  # runs fitted: 6
    matmul_efficiency: 0.514
    memory_efficiency: 0.483
    idle_tiles: 55.4
    kernel_time: 3.14 us
    launch_time: 122 us
    optimizer_passes: 2.23
    backward_factor: 2
    attention_efficiency: 0.454
  other:  # no runs: the geometric mean of the fitted GPUs
    launch_time: 122 us
    optimizer_passes: 2.23
