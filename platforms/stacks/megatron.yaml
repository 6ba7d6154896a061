# Written by scripts/calibrate.
format: 1
description: Megatron-LM
flags: {kernels: fused, attention: plain, scatter-gather: on}
gpus:
  a100:  # runs fitted: 14
    matmul_efficiency: 0.719
    memory_efficiency: 0.737
    idle_tiles: 106
    kernel_time: 3.34 us
    launch_time: 20 us
    optimizer_passes: 1.6
    backward_factor: 0.98
    network_efficiency: 0.884
  v100:  # runs fitted: 9
    matmul_efficiency: 0.789
    memory_efficiency: 0.7
    idle_tiles: 53
    kernel_time: 3.05 us
    launch_time: 20 us
    optimizer_passes: 2.66
    backward_factor: 1.17
    network_efficiency: 0.607
  other:  # no runs: the geometric mean of the fitted GPUs
    launch_time: 20 us
    optimizer_passes: 2.06
    backward_factor: 1.07
