# Speed, memory and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA GeForce RTX 3090
speed: 71 TFLOP/s  # with 32-bit accumulation
memory: 24 GiB
memory_bandwidth: 936 GB/s
fp32_share: 0.5
plain_fp32_share: 0.5  # 35.6 TFLOP/s; Lightning's table of data sheets
kernels_of: l40s
tensor_core_share: 0.5  # its peak for each multiprocessor over that of the measured GPU
flash_attention: 2
stack: pytorch
measured_as: rtx3090
links:
  intra_node: pcie
  nvlinks: 4
  nvlink_rate: 12.6 GB/s  # nominal 14 GB/s; an estimate, at the share that a V100 reaches
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
  p2p: off  # the GeForce driver sends PCIe traffic between GPUs through host memory
