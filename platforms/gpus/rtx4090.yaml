# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA GeForce RTX 4090
speed: 165.2 TFLOP/s  # with 32-bit accumulation
memory: 24564 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 1008 GB/s
fp32_share: 0.5
plain_fp32_share: 0.5  # 82.6 TFLOP/s; Lightning's table of data sheets
fp8_share: 2  # 330.3 TFLOP/s with 32-bit accumulation; hmc-tech.com
kernels_of: l40s
tensor_core_share: 0.5  # its peak for each multiprocessor over that of the measured GPU
flash_attention: 2
stack: pytorch
measured_as: rtx4090
links:
  intra_node: pcie
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
  p2p: off  # the GeForce driver sends PCIe traffic between GPUs through host memory
