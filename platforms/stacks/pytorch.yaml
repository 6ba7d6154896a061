# Written by scripts/calibrate.
format: 1
description: Eager PyTorch with diffusers
gpus:
  a100:  # runs fitted: 8; not fitted: decode_efficiency
    matmul_efficiency: 0.824
    memory_efficiency: 0.649
    idle_tiles: 55.1
    kernel_time: 3.1 us
    convolution_efficiency: 0.368
    attention_efficiency: 0.462
    launch_time: 28.1 us
    backward_factor: 1.43
    decode_efficiency: 0.173
  a5000:  # runs fitted: 7; not fitted: backward_factor
    matmul_efficiency: 0.813
    memory_efficiency: 0.591
    idle_tiles: 50
    kernel_time: 3.08 us
    convolution_efficiency: 0.511
    attention_efficiency: 0.453
    launch_time: 19.9 us
    decode_efficiency: 0.148
    backward_factor: 1.43
  h100:  # runs fitted: 3; not fitted: backward_factor
    matmul_efficiency: 0.791
    memory_efficiency: 0.554
    idle_tiles: 64.7
    kernel_time: 4.26 us
    convolution_efficiency: 0.496
    attention_efficiency: 0.497
    launch_time: 19.2 us
    decode_efficiency: 0.202
    backward_factor: 1.43
  rtx3090:  # runs fitted: 2; not fitted: backward_factor, decode_efficiency
    matmul_efficiency: 0.812
    memory_efficiency: 0.794
    idle_tiles: 24.2
    kernel_time: 2.5 us
    convolution_efficiency: 0.95
    attention_efficiency: 0.56
    launch_time: 18.4 us
    backward_factor: 1.43
    decode_efficiency: 0.173
  rtx4090:  # runs fitted: 4; not fitted: backward_factor, decode_efficiency
    matmul_efficiency: 0.878
    memory_efficiency: 0.95
    idle_tiles: 26.5
    kernel_time: 2.31 us
    convolution_efficiency: 0.829
    attention_efficiency: 0.547
    launch_time: 12.8 us
    backward_factor: 1.43
    decode_efficiency: 0.173
  v100:  # runs fitted: 2; not fitted: backward_factor, decode_efficiency
    matmul_efficiency: 0.795
    memory_efficiency: 0.566
    idle_tiles: 56.5
    kernel_time: 3.06 us
    convolution_efficiency: 0.423
    attention_efficiency: 0.463
    launch_time: 20.1 us
    backward_factor: 1.43
    decode_efficiency: 0.173
  other:  # no runs: the geometric mean of the fitted GPUs
    matmul_efficiency: 0.818
    memory_efficiency: 0.67
    idle_tiles: 43.2
    kernel_time: 2.99 us
    convolution_efficiency: 0.561
    attention_efficiency: 0.495
    launch_time: 19.2 us
    backward_factor: 1.43
    decode_efficiency: 0.173
