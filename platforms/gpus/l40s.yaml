# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA L40S
speed: 362.05 TFLOP/s
memory: 46068 MiB  # as nvidia-smi reports it (modal-labs/modal-client #2797)
memory_bandwidth: 864 GB/s
fp32_share: 0.5
plain_fp32_share: 0.253  # 91.6 TFLOP/s; winston-zhang-orz/gpu-specs
fp8_share: 2  # 733 TFLOP/s; winston-zhang-orz/gpu-specs
kernels_of: l40s
flash_attention: 2
stack: pytorch
measured_as: [l40s, rtx4090]
links:
  intra_node: pcie
  pcie_rate: 24 GB/s  # PCIe 4 x16, nominal 31 GB/s; an estimate
