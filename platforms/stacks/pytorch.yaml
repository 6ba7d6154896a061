# Written by bubblesim calibrate.
format: 1
description: "Eager PyTorch with diffusers"
attention_kernels: {b200: fastest, other: flash2}
runs:
  a100: {inference: 16, training: 8}
  a5000: {inference: 12}
  h100: {inference: 6, lora: 6}
  h20: {inference: 3}
  l20: {inference: 3}
  l40: {inference: 1}
  l40s: {lora: 6}
  rtx3090: {inference: 3}
  rtx4090: {inference: 9}
  v100: {inference: 4}
misfit: {a100: 0.121, a5000: 0.071, h100: 0.104, h20: 0.011, l20: 0.078, l40: 0.007, l40s: 0.033, rtx3090: 0.018, rtx4090: 0.202, v100: 0.029}
gpus:
  a100:
    kernel_factor: 0.972
    pointwise_factor: 1.85
    convolution_factor: 1.33
    attention_factor: 0.916
    backward_factor: 1.08
    launch_time: 29.1 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  a5000:
    kernel_factor: 0.865
    pointwise_factor: 1.52
    convolution_factor: 1.72
    attention_factor: 1.09
    backward_factor: 1.07
    launch_time: 24.8 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  h100:
    kernel_factor: 0.941
    pointwise_factor: 1.57
    convolution_factor: 1.46
    attention_factor: 1.07
    backward_factor: 1.05
    launch_time: 23.6 us
    adapter_launches: 30.1
    optimizer_passes: 2.5
  h20:
    kernel_factor: 0.94
    pointwise_factor: 1.64
    convolution_factor: 1.4
    attention_factor: 1.08
    backward_factor: 1.07
    launch_time: 24 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  l20:
    kernel_factor: 0.859
    pointwise_factor: 1.09
    convolution_factor: 1.39
    attention_factor: 1.01
    backward_factor: 1.07
    launch_time: 24 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  l40:
    kernel_factor: 0.97
    pointwise_factor: 1.93
    convolution_factor: 1.41
    attention_factor: 1.08
    backward_factor: 1.07
    launch_time: 24.1 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  l40s:
    kernel_factor: 0.921
    pointwise_factor: 1.58
    convolution_factor: 1.41
    attention_factor: 1.05
    backward_factor: 1.07
    launch_time: 23.8 us
    adapter_launches: 28.7
    optimizer_passes: 2.5
  other:
    kernel_factor: 0.924
    pointwise_factor: 1.61
    convolution_factor: 1.4
    attention_factor: 1.05
    backward_factor: 1.07
    launch_time: 24 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  rtx3090:
    kernel_factor: 0.907
    pointwise_factor: 1.55
    convolution_factor: 1.33
    attention_factor: 1.04
    backward_factor: 1.07
    launch_time: 23.1 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  rtx4090:
    kernel_factor: 0.852
    pointwise_factor: 1.5
    convolution_factor: 1.29
    attention_factor: 1.07
    backward_factor: 1.07
    launch_time: 19.8 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
  v100:
    kernel_factor: 0.991
    pointwise_factor: 2.52
    convolution_factor: 1.34
    attention_factor: 1.1
    backward_factor: 1.07
    launch_time: 25.1 us
    adapter_launches: 29.2
    optimizer_passes: 2.5
