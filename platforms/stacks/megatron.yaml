# Written by bubblesim calibrate.
format: 1
description: "Megatron-LM"
flags: {kernels: fused, attention: plain, scatter-gather: on}
runs:
  a100: {training: 29}
  v100: {training: 12}
misfit: {a100: 0.043, v100: 0.221}
gpus:
  a100:
    kernel_factor: 1.12
    pointwise_factor: 0.819
    optimizer_passes: 1.35
  a5000:
    kernel_factor: 0.944
    pointwise_factor: 0.832
    optimizer_passes: 1.36
  h100:
    kernel_factor: 1.03
    pointwise_factor: 0.859
    optimizer_passes: 1.36
  h20:
    kernel_factor: 1.03
    pointwise_factor: 0.897
    optimizer_passes: 1.36
  l20:
    kernel_factor: 0.938
    pointwise_factor: 0.596
    optimizer_passes: 1.36
  l40:
    kernel_factor: 1.06
    pointwise_factor: 1.06
    optimizer_passes: 1.36
  l40s:
    kernel_factor: 1.01
    pointwise_factor: 0.865
    optimizer_passes: 1.36
  other:
    kernel_factor: 1.01
    pointwise_factor: 0.881
    optimizer_passes: 1.36
  rtx3090:
    kernel_factor: 0.99
    pointwise_factor: 0.848
    optimizer_passes: 1.36
  rtx4090:
    kernel_factor: 0.93
    pointwise_factor: 0.821
    optimizer_passes: 1.36
  v100:
    kernel_factor: 1.05
    pointwise_factor: 1.12
    optimizer_passes: 1.37
