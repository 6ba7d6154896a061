# Written by bubblesim calibrate.
format: 1
description: "Megatron-LM"
flags: {kernels: fused, attention: plain, scatter-gather: on}
runs:
  a100: {training: 29}
  v100: {training: 12}
misfit: {a100: 0.032, v100: 0.222}
gpus:
  a100:
    kernel_factor: 1.06
    pointwise_factor: 0.962
    launch_time: 55.4 us
    optimizer_passes: 1.48
  a5000:
    kernel_factor: 0.901
    pointwise_factor: 0.915
    launch_time: 44.9 us
    optimizer_passes: 1.49
  h100:
    kernel_factor: 0.98
    pointwise_factor: 0.945
    launch_time: 42.8 us
    optimizer_passes: 1.49
  h20:
    kernel_factor: 0.979
    pointwise_factor: 0.987
    launch_time: 43.5 us
    optimizer_passes: 1.49
  l20:
    kernel_factor: 0.895
    pointwise_factor: 0.656
    launch_time: 43.5 us
    optimizer_passes: 1.49
  l40:
    kernel_factor: 1.01
    pointwise_factor: 1.16
    launch_time: 43.7 us
    optimizer_passes: 1.49
  l40s:
    kernel_factor: 0.959
    pointwise_factor: 0.951
    launch_time: 43.1 us
    optimizer_passes: 1.49
  other:
    kernel_factor: 0.962
    pointwise_factor: 0.969
    launch_time: 43.5 us
    optimizer_passes: 1.49
  rtx3090:
    kernel_factor: 0.945
    pointwise_factor: 0.933
    launch_time: 41.8 us
    optimizer_passes: 1.49
  rtx4090:
    kernel_factor: 0.887
    pointwise_factor: 0.903
    launch_time: 35.9 us
    optimizer_passes: 1.49
  v100:
    kernel_factor: 1
    pointwise_factor: 1.23
    launch_time: 45.4 us
    optimizer_passes: 1.5
