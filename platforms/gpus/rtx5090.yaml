# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA GeForce RTX 5090
speed: 209.5 TFLOP/s  # with 32-bit accumulation; public notes that quote NVIDIA's Blackwell white paper
memory: 32607 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 1792 GB/s  # hardware-corner.net
fp32_share: 0.5
plain_fp32_share: 0.5  # 104.8 TFLOP/s; public tables of peaks
fp8_share: 2  # an estimate: twice the 16-bit peak, as on the RTX 4090
kernels_of: rtx-pro-6000
tensor_core_share: 0.5  # its peak for each multiprocessor over that of the measured GPU
flash_attention: 2
stack: pytorch
measured_as: [rtx5090, rtx4090]
links:
  intra_node: pcie
  pcie_rate: 48 GB/s  # PCIe 5 x16, nominal 63 GB/s; an estimate
  p2p: off  # the GeForce driver sends PCIe traffic between GPUs through host memory
