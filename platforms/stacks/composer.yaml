# Written by bubblesim calibrate.
format: 1
description: "MosaicML's Composer with FSDP"
flags: {kernels: fused}
runs:
  a100: {training: 26}
  h100: {training: 11}
misfit: {a100: 0.064, h100: 0.029}
gpus:
  a100:
    kernel_factor: 1.12
    pointwise_factor: 0.816
    attention_factor: 1.4
    overlap_slowdown: 0.907
  a5000:
    kernel_factor: 0.995
    pointwise_factor: 1.01
    attention_factor: 1.52
    overlap_slowdown: 0.822
  h100:
    kernel_factor: 1.12
    pointwise_factor: 1.2
    attention_factor: 1.53
    overlap_slowdown: 0.94
  h20:
    kernel_factor: 1.08
    pointwise_factor: 1.09
    attention_factor: 1.5
    overlap_slowdown: 0.822
  l20:
    kernel_factor: 0.988
    pointwise_factor: 0.728
    attention_factor: 1.41
    overlap_slowdown: 0.822
  l40:
    kernel_factor: 1.12
    pointwise_factor: 1.29
    attention_factor: 1.5
    overlap_slowdown: 0.822
  l40s:
    kernel_factor: 1.06
    pointwise_factor: 1.05
    attention_factor: 1.46
    overlap_slowdown: 0.822
  other:
    kernel_factor: 1.06
    pointwise_factor: 1.07
    attention_factor: 1.46
    overlap_slowdown: 0.822
  rtx3090:
    kernel_factor: 1.04
    pointwise_factor: 1.03
    attention_factor: 1.45
    overlap_slowdown: 0.822
  rtx4090:
    kernel_factor: 0.98
    pointwise_factor: 1
    attention_factor: 1.49
    overlap_slowdown: 0.822
  v100:
    kernel_factor: 1.14
    pointwise_factor: 1.68
    attention_factor: 1.53
    overlap_slowdown: 0.822
