# Written by bubblesim calibrate.
format: 1
description: "Single products and attentions"
bare_kernels: true
gpus:
  a100:
    matmul_efficiency: 0.893
    fp8_efficiency: 0.7
    memory_efficiency: 0.727
    kernel_time: 3.37 us
    idle_tiles: 17.5
    start_depth: 274
    boost: 0.0165
    attention_efficiency: 0.617
    softmax_width: 20
    start_keys: 150
    diagonal_keys: 180
    causal_factor: 1.05
    attention_idle_tiles: 97.3
    attention_time: 4 us
    scaling_efficiency: 0.6
    scaling_row_time: 0.006 us
    flash2_efficiency: 0
  b200:
    matmul_efficiency: 0.633
    fp8_efficiency: 0.624
    memory_efficiency: 0.849
    kernel_time: 1.9 us
    idle_tiles: 69.5
    start_depth: 141
    boost: 0.268
    attention_efficiency: 0.57
    softmax_width: 79.8
    start_keys: 537
    diagonal_keys: 558
    causal_factor: 1
    attention_idle_tiles: 133
    attention_time: 3.36 us
    scaling_efficiency: 0.228
    scaling_row_time: 0.00649 us
    flash2_efficiency: 0
  h100:
    matmul_efficiency: 0.8
    fp8_efficiency: 0.692
    memory_efficiency: 0.842
    kernel_time: 1.87 us
    idle_tiles: 41.9
    start_depth: 312
    boost: 0.24
    attention_efficiency: 0.722
    softmax_width: 68.9
    start_keys: 348
    diagonal_keys: 576
    causal_factor: 1.04
    attention_idle_tiles: 56.2
    attention_time: 9.39 us
    scaling_efficiency: 0.502
    scaling_row_time: 0.00685 us
    flash2_efficiency: 0
  h200:
    matmul_efficiency: 0.781
    fp8_efficiency: 0.804
    memory_efficiency: 0.8
    kernel_time: 2 us
    idle_tiles: 37.2
    start_depth: 216
    boost: 0.213
    attention_efficiency: 0.765
    softmax_width: 98.1
    start_keys: 403
    diagonal_keys: 361
    causal_factor: 1.12
    attention_idle_tiles: 72.4
    attention_time: 7.03 us
    scaling_efficiency: 0.339
    scaling_row_time: 0.00744 us
    flash2_efficiency: 0
  l40s:
    matmul_efficiency: 0.614
    fp8_efficiency: 0.493
    memory_efficiency: 0.814
    kernel_time: 2.22 us
    idle_tiles: 3.06
    start_depth: 338
    boost: 0.195
    attention_efficiency: 0.617
    softmax_width: 7.55
    start_keys: 38.9
    diagonal_keys: 158
    causal_factor: 1.28
    attention_idle_tiles: 39.2
    attention_time: 1.54 us
    scaling_efficiency: 1.84
    scaling_row_time: 0.0074 us
    flash2_efficiency: 0
  other:
    flash2_efficiency: 0
  rtx-pro-6000:
    matmul_efficiency: 0.788
    fp8_efficiency: 0.839
    memory_efficiency: 0.858
    kernel_time: 1.95 us
    idle_tiles: 15.5
    start_depth: 146
    boost: 0.00836
    attention_efficiency: 0.744
    softmax_width: 1.26
    start_keys: 62.1
    diagonal_keys: 258
    causal_factor: 1.25
    attention_idle_tiles: 91.6
    attention_time: 2.75 us
    scaling_efficiency: 1.04
    scaling_row_time: 0.00344 us
    flash2_efficiency: 0
