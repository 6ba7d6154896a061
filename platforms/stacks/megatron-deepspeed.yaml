# Written by scripts/calibrate.
format: 1
description: Megatron-DeepSpeed
gpus:
  a100:  # runs fitted: 25
    matmul_efficiency: 0.736
    memory_efficiency: 0.781
    idle_tiles: 60.5
    kernel_time: 3.04 us
    launch_time: 74.6 us
    optimizer_passes: 1.19
    backward_factor: 0.939
    network_efficiency: 0.97
  other:  # no runs: the geometric mean of the fitted GPUs
    launch_time: 74.6 us
    optimizer_passes: 1.19
    backward_factor: 0.939
