# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA A40
speed: 149.7 TFLOP/s  # hmc-tech.com
memory: 46068 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 696 GB/s  # sysrqmts.com
fp32_share: 0.5
plain_fp32_share: 0.25  # 37.4 TFLOP/s; Lightning's table of data sheets
kernels_of: l40s
flash_attention: 2
stack: pytorch
measured_as: [a40, a5000, rtx3090]
links:
  intra_node: pcie
  nvlinks: 4
  nvlink_rate: 12.6 GB/s  # nominal 14 GB/s; an estimate, at the share that a V100 reaches
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
