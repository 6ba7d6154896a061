# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA L40
speed: 181.05 TFLOP/s
memory: 46068 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 864 GB/s
fp32_share: 0.5
plain_fp32_share: 0.5  # 90.5 TFLOP/s; Lightning's table of data sheets
fp8_share: 2  # an estimate: twice the 16-bit peak, as on the L40S
kernels_of: l40s
tensor_core_share: 0.5  # its peak for each multiprocessor over that of the measured GPU
flash_attention: 2
stack: pytorch
measured_as: [l40, rtx4090]
links:
  intra_node: pcie
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
