# Speed, memory and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: Huawei Ascend 910, first generation
speed: 256 TFLOP/s
memory: 32 GiB
memory_bandwidth: 1200 GB/s  # an estimate
fp32_share: 0.0625  # an estimate
tf32: off
kernels_of: a100
flash_attention: 0
stack: pytorch
links:
  intra_node: nvswitch
  nvlinks: 1
  nvlink_rate: 30 GB/s  # HCCS, taken as one link at the rate that PULSE (arXiv 2606.19163) states
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
