# Written by bubblesim calibrate.
format: 1
description: torch.compile
flags: {kernels: fused}
runs:
  a100: {inference: 11}
  h100: {inference: 5}
  l20: {inference: 1}
  l40: {inference: 4}
  rtx3090: {inference: 3}
  rtx4090: {inference: 3}
  v100: {inference: 5}
misfit: {a100: 0.127, h100: 0.190, l20: 0.033, l40: 0.139, rtx3090: 0.019, rtx4090: 0.018, v100: 0.176}
gpus:
  a100:
    kernel_factor: 0.96
    pointwise_factor: 1.99
    convolution_factor: 1.43
    attention_factor: 0.9
    launch_time: 38.5 us
    collective_launches: 10
  a5000:
    kernel_factor: 0.865
    pointwise_factor: 1.55
    convolution_factor: 1.57
    attention_factor: 1.15
    launch_time: 28.1 us
    collective_launches: 7.47
  h100:
    kernel_factor: 0.904
    pointwise_factor: 1.54
    convolution_factor: 1.49
    attention_factor: 1.09
    launch_time: 23 us
    collective_launches: 5.72
  h20:
    kernel_factor: 0.941
    pointwise_factor: 1.67
    convolution_factor: 1.28
    attention_factor: 1.14
    launch_time: 27.2 us
    collective_launches: 7.47
  l20:
    kernel_factor: 0.85
    pointwise_factor: 0.93
    convolution_factor: 1.26
    attention_factor: 1.07
    launch_time: 27.2 us
    collective_launches: 7.47
  l40:
    kernel_factor: 0.998
    pointwise_factor: 2.17
    convolution_factor: 1.37
    attention_factor: 1.19
    launch_time: 27.9 us
    collective_launches: 7.47
  l40s:
    kernel_factor: 0.922
    pointwise_factor: 1.61
    convolution_factor: 1.29
    attention_factor: 1.11
    launch_time: 27 us
    collective_launches: 7.47
  other:
    kernel_factor: 0.925
    pointwise_factor: 1.64
    convolution_factor: 1.28
    attention_factor: 1.11
    launch_time: 27.2 us
    collective_launches: 7.47
  rtx3090:
    kernel_factor: 0.899
    pointwise_factor: 1.57
    convolution_factor: 1.17
    attention_factor: 1.1
    launch_time: 28.2 us
    collective_launches: 7.47
  rtx4090:
    kernel_factor: 0.85
    pointwise_factor: 1.45
    convolution_factor: 1.14
    attention_factor: 1.12
    launch_time: 20.9 us
    collective_launches: 7.47
  v100:
    kernel_factor: 1.04
    pointwise_factor: 2.92
    convolution_factor: 0.901
    attention_factor: 1.3
    launch_time: 28.3 us
    collective_launches: 7.47
