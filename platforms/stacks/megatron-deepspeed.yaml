# Written by bubblesim calibrate.
format: 1
description: "Megatron-DeepSpeed"
flags: {kernels: fused, attention: plain, scatter-gather: on}
runs:
  a100: {training: 55}
  gh200: {training: 13}
misfit: {a100: 0.134, gh200: 0.147}
gpus:
  a100:
    kernel_factor: 0.931
    pointwise_factor: 1.57
    launch_time: 61 us
    collective_launches: 1.1
    optimizer_passes: 1.64
  a5000:
    kernel_factor: 0.863
    pointwise_factor: 1.69
    launch_time: 63.3 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  gh200:
    kernel_factor: 0.97
    pointwise_factor: 2.48
    launch_time: 79.3 us
    collective_launches: 1.33
    optimizer_passes: 1.64
  h100:
    kernel_factor: 0.939
    pointwise_factor: 1.75
    launch_time: 60.3 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  h20:
    kernel_factor: 0.938
    pointwise_factor: 1.83
    launch_time: 61.3 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  l20:
    kernel_factor: 0.857
    pointwise_factor: 1.21
    launch_time: 61.3 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  l40:
    kernel_factor: 0.968
    pointwise_factor: 2.15
    launch_time: 61.6 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  l40s:
    kernel_factor: 0.919
    pointwise_factor: 1.76
    launch_time: 60.8 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  other:
    kernel_factor: 0.922
    pointwise_factor: 1.79
    launch_time: 61.3 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  rtx3090:
    kernel_factor: 0.905
    pointwise_factor: 1.73
    launch_time: 59 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  rtx4090:
    kernel_factor: 0.85
    pointwise_factor: 1.67
    launch_time: 50.6 us
    collective_launches: 1.26
    optimizer_passes: 1.64
  v100:
    kernel_factor: 0.989
    pointwise_factor: 2.81
    launch_time: 64.1 us
    collective_launches: 1.26
    optimizer_passes: 1.64
