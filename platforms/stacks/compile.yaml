# Written by scripts/calibrate.
format: 1
description: torch.compile
flags: {kernels: fused}
gpus:
  a100:  # runs fitted: 4
    matmul_efficiency: 0.814
    memory_efficiency: 0.661
    idle_tiles: 65.8
    kernel_time: 3.26 us
    convolution_efficiency: 0.443
    attention_efficiency: 0.473
    launch_time: 23.7 us
  h100:  # runs fitted: 4
    matmul_efficiency: 0.799
    memory_efficiency: 0.526
    idle_tiles: 77.7
    kernel_time: 5.34 us
    convolution_efficiency: 0.37
    attention_efficiency: 0.527
    launch_time: 23.2 us
  other:  # no runs: the geometric mean of the fitted GPUs
    launch_time: 23.4 us
