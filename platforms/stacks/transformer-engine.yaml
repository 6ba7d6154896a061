# Written by bubblesim calibrate.
format: 1
description: "Megatron-LM or NeMo with TransformerEngine"
flags: {kernels: fused}
attention_kernels: {other: fastest}
runs:
  b200: {training: 11}
misfit: {b200: 0.027}
gpus:
  a100:
    kernel_factor: 1.26
    pointwise_factor: 1.58
    launch_time: 61.4 us
    optimizer_passes: 1.5
  a5000:
    kernel_factor: 1.12
    pointwise_factor: 1.29
    launch_time: 52.3 us
    optimizer_passes: 1.5
  b200:
    kernel_factor: 1.31
    pointwise_factor: 1.2
    launch_time: 52.9 us
    optimizer_passes: 1.5
  h100:
    kernel_factor: 1.22
    pointwise_factor: 1.34
    launch_time: 49.8 us
    optimizer_passes: 1.5
  h20:
    kernel_factor: 1.22
    pointwise_factor: 1.4
    launch_time: 50.6 us
    optimizer_passes: 1.5
  l20:
    kernel_factor: 1.11
    pointwise_factor: 0.928
    launch_time: 50.6 us
    optimizer_passes: 1.5
  l40:
    kernel_factor: 1.26
    pointwise_factor: 1.64
    launch_time: 50.8 us
    optimizer_passes: 1.5
  l40s:
    kernel_factor: 1.19
    pointwise_factor: 1.35
    launch_time: 50.2 us
    optimizer_passes: 1.5
  other:
    kernel_factor: 1.2
    pointwise_factor: 1.37
    launch_time: 50.6 us
    optimizer_passes: 1.5
  rtx3090:
    kernel_factor: 1.18
    pointwise_factor: 1.32
    launch_time: 48.7 us
    optimizer_passes: 1.5
  rtx4090:
    kernel_factor: 1.1
    pointwise_factor: 1.28
    launch_time: 41.7 us
    optimizer_passes: 1.5
  v100:
    kernel_factor: 1.28
    pointwise_factor: 2.15
    launch_time: 52.9 us
    optimizer_passes: 1.5
