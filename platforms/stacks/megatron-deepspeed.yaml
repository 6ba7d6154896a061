# Written by scripts/calibrate.
format: 1
description: Megatron-DeepSpeed
flags: {kernels: fused, attention: plain, scatter-gather: on}
gpus:
  a100:  # runs fitted: 25
    matmul_efficiency: 0.726
    memory_efficiency: 0.773
    idle_tiles: 59.5
    kernel_time: 3.02 us
    launch_time: 74.6 us
    optimizer_passes: 1.13
    backward_factor: 0.969
    network_efficiency: 0.83
  other:  # no runs: the geometric mean of the fitted GPUs
    launch_time: 74.6 us
    optimizer_passes: 1.13
    backward_factor: 0.969
