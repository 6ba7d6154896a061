# Speed, memory and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA V100 SXM2 32 GB
speed: 125 TFLOP/s
memory: 32 GiB
memory_bandwidth: 900 GB/s
fp32_share: 0.125  # 15.7 TFLOP/s; Lightning's table of data sheets
tf32: off
kernels_of: a100
flash_attention: 0
stack: pytorch
measured_as: v100
links:
  intra_node: cube-mesh
  nvlinks: 6
  nvlink_rate: 22.4 GB/s  # nominal 25 GB/s; all-reduces in VIA-Research/vTrain reach this on 2 and on 8 GPUs
  pcie_rate: 12 GB/s  # PCIe 3 x16, nominal 16 GB/s; an estimate
