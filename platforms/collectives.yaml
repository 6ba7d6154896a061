# Written by bubblesim calibrate.
format: 1
description: "NCCL inside a node"
bare_kernels: true
gpus:
  a100:
    launch_factor: 1.75
    hop_factor: 1.73
    ll_efficiency: 0.5
    switch_efficiency: 0
    ramp_time: 8.12 us
    copy_rate: 655 GB/s
    all_to_all_time: 12.7 us
  b200:
    launch_factor: 1.37
    hop_factor: 1.93
    ll_efficiency: 0.366
    switch_efficiency: 0.69
    ramp_time: 3.74 us
    copy_rate: 1600 GB/s
    all_to_all_time: 12.8 us
  h100:
    launch_factor: 0.91
    hop_factor: 1.38
    ll_efficiency: 0.49
    switch_efficiency: 0.842
    ramp_time: 4.05 us
    copy_rate: 1490 GB/s
    all_to_all_time: 9.36 us
  h200:
    launch_factor: 0.797
    hop_factor: 1.64
    ll_efficiency: 0.5
    switch_efficiency: 0.838
    ramp_time: 2.95 us
    copy_rate: 1520 GB/s
    all_to_all_time: 10.3 us
  other: {}
