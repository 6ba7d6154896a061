# Written by bubblesim calibrate.
format: 1
description: "torchtitan with FSDP2"
flags: {gradient-precision: 32}
runs:
  h100: {training: 8}
misfit: {h100: 0.065}
gpus:
  a100:
    kernel_factor: 1.22
    pointwise_factor: 1.76
    attention_factor: 1.03
    optimizer_passes: 1.5
  a5000:
    kernel_factor: 1.09
    pointwise_factor: 1.44
    attention_factor: 1.23
    optimizer_passes: 1.5
  h100:
    kernel_factor: 1.26
    pointwise_factor: 1.44
    attention_factor: 1.26
    optimizer_passes: 1.5
  h20:
    kernel_factor: 1.18
    pointwise_factor: 1.56
    attention_factor: 1.22
    optimizer_passes: 1.5
  l20:
    kernel_factor: 1.08
    pointwise_factor: 1.04
    attention_factor: 1.14
    optimizer_passes: 1.5
  l40:
    kernel_factor: 1.22
    pointwise_factor: 1.83
    attention_factor: 1.22
    optimizer_passes: 1.5
  l40s:
    kernel_factor: 1.16
    pointwise_factor: 1.5
    attention_factor: 1.18
    optimizer_passes: 1.5
  other:
    kernel_factor: 1.16
    pointwise_factor: 1.53
    attention_factor: 1.18
    optimizer_passes: 1.5
  rtx3090:
    kernel_factor: 1.14
    pointwise_factor: 1.47
    attention_factor: 1.17
    optimizer_passes: 1.5
  rtx4090:
    kernel_factor: 1.07
    pointwise_factor: 1.42
    attention_factor: 1.21
    optimizer_passes: 1.5
  v100:
    kernel_factor: 1.25
    pointwise_factor: 2.39
    attention_factor: 1.24
    optimizer_passes: 1.5
