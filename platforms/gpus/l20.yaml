# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA L20
speed: 119.5 TFLOP/s  # xDiT's documentation
memory: 46068 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 864 GB/s  # public tables of specifications
fp32_share: 0.5
plain_fp32_share: 0.5  # 59.8 TFLOP/s; public tables of peaks
fp8_share: 2  # 239 TFLOP/s; tomshardware.com
kernels_of: l40s
tensor_core_share: 0.5  # its peak for each multiprocessor over that of the measured GPU
flash_attention: 2
stack: pytorch
measured_as: [l20, rtx4090]
links:
  intra_node: pcie
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
