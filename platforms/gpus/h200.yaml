# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA H200 SXM 141 GB
speed: 989 TFLOP/s
memory: 143771 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 4800 GB/s
fp32_share: 0.5
plain_fp32_share: 0.0677  # 67 TFLOP/s; the H100's chip
fp8_share: 2  # 1,979 TFLOP/s; astroC86/gpu-datasheet
kernels_of: h200
flash2_efficiency: 0.33  # what published runs of Wan and HunyuanVideo reach on an H100
stack: pytorch
measured_as: [h200, h100]
links:
  intra_node: nvswitch
  nvlinks: 18
  nvlink_rate: 20 GB/s  # nominal 25 GB/s; an estimate, at about the share that an A100 reaches
  pcie_rate: 48 GB/s  # PCIe 5 x16, nominal 63 GB/s; an estimate
