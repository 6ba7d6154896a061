# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA L4
speed: 121 TFLOP/s  # public tables of peaks
memory: 23034 MiB  # as nvidia-smi reports it (modal-labs/modal-client #2797)
memory_bandwidth: 300 GB/s  # fpsbench.com
fp32_share: 0.5
plain_fp32_share: 0.25  # 30.3 TFLOP/s; Lightning's table of data sheets
fp8_share: 2  # 242 TFLOP/s; winston-zhang-orz/gpu-specs
kernels_of: l40s
flash_attention: 2
stack: pytorch
measured_as: [l4, l40s, rtx4090]
links:
  intra_node: pcie
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
