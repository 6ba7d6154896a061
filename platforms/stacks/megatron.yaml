# Written by scripts/calibrate.
format: 1
description: Megatron-LM
gpus:
  a100:  # runs fitted: 14
    matmul_efficiency: 0.718
    memory_efficiency: 0.721
    idle_tiles: 110
    kernel_time: 3.08 us
    launch_time: 20 us
    optimizer_passes: 1.58
    backward_factor: 0.872
    network_efficiency: 0.883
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
    optimizer_passes: 2.05
    backward_factor: 1.01
