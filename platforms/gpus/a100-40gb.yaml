# Speed, memory and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA A100 SXM 40 GB
speed: 312 TFLOP/s
memory: 40 GiB
memory_bandwidth: 1555 GB/s
fp32_share: 0.5
plain_fp32_share: 0.0625  # 19.5 TFLOP/s; Lightning's table of data sheets
kernels_of: a100
flash_attention: 2
stack: pytorch
measured_as: a100
links:
  intra_node: nvswitch
  nvlinks: 12
  nvlink_rate: 19.6 GB/s  # nominal 25 GB/s; 12 reach 235 GB/s in microsoft/superbenchmark's nccl-tests log
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
