# Written by scripts/calibrate.
format: 1
description: The same kernels, replayed from CUDA graphs
gpus:
  a100:  # runs fitted: 5; not fitted: launch_time
    matmul_efficiency: 0.835
    memory_efficiency: 0.761
    idle_tiles: 84.3
    kernel_time: 3.47 us
    convolution_efficiency: 0.453
    attention_efficiency: 0.483
    launch_time: 0 us
  other:  # no runs: the geometric mean of the fitted GPUs
    launch_time: 0 us
