# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
# AWS's A10G is another card, with the same memory and a lower speed.
format: 1
description: NVIDIA A10
speed: 125 TFLOP/s  # public tables of peaks
memory: 23028 MiB  # as nvidia-smi reports it (modal-labs/modal-client #2797)
memory_bandwidth: 600 GB/s  # baseten.co
fp32_share: 0.5
plain_fp32_share: 0.25  # 31.2 TFLOP/s; Lightning's table of data sheets
kernels_of: l40s
flash_attention: 2
stack: pytorch
measured_as: [a10, a5000, rtx3090]
links:
  intra_node: pcie
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
