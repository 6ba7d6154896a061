# Written by bubblesim calibrate.
format: 1
description: "Megatron-DeepSpeed"
flags: {kernels: fused, attention: plain, scatter-gather: on}
runs:
  a100: {training: 55}
  gh200: {training: 13}
misfit: {a100: 0.137, gh200: 0.141}
gpus:
  a100:
    kernel_factor: 0.932
    pointwise_factor: 1.58
    launch_time: 62.5 us
    collective_launches: 0.974
    optimizer_passes: 1.69
  a5000:
    kernel_factor: 0.863
    pointwise_factor: 1.71
    launch_time: 66.8 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  gh200:
    kernel_factor: 0.974
    pointwise_factor: 2.51
    launch_time: 86.4 us
    collective_launches: 1.16
    optimizer_passes: 1.69
  h100:
    kernel_factor: 0.939
    pointwise_factor: 1.76
    launch_time: 63.6 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  h20:
    kernel_factor: 0.938
    pointwise_factor: 1.84
    launch_time: 64.6 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  l20:
    kernel_factor: 0.857
    pointwise_factor: 1.22
    launch_time: 64.6 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  l40:
    kernel_factor: 0.968
    pointwise_factor: 2.17
    launch_time: 64.9 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  l40s:
    kernel_factor: 0.919
    pointwise_factor: 1.77
    launch_time: 64.1 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  other:
    kernel_factor: 0.922
    pointwise_factor: 1.81
    launch_time: 64.6 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  rtx3090:
    kernel_factor: 0.905
    pointwise_factor: 1.74
    launch_time: 62.2 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  rtx4090:
    kernel_factor: 0.85
    pointwise_factor: 1.68
    launch_time: 53.3 us
    collective_launches: 1.11
    optimizer_passes: 1.68
  v100:
    kernel_factor: 0.989
    pointwise_factor: 2.83
    launch_time: 67.6 us
    collective_launches: 1.11
    optimizer_passes: 1.68
