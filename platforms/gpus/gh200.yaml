# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
# For a board of four without a switch, give --intra-node mesh.
format: 1
description: NVIDIA GH200 96 GB
speed: 989 TFLOP/s  # stas00/ml-engineering
memory: 97871 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 4000 GB/s  # stas00/ml-engineering
fp32_share: 0.5
plain_fp32_share: 0.0677  # 67 TFLOP/s; NVIDIA's GH200 data sheet
fp8_share: 2  # 1,979 TFLOP/s, from the same sheet
kernels_of: h200
flash2_efficiency: 0.33  # what published runs of Wan and HunyuanVideo reach on an H100
stack: pytorch
measured_as: [gh200, h200, h100]
links:
  intra_node: nvswitch
  nvlinks: 18
  nvlink_rate: 20 GB/s  # nominal 25 GB/s; an estimate, at about the share that an A100 reaches
  pcie_rate: 48 GB/s  # an estimate: PCIe 5 x16, as to a NIC
  c2c_rate: 360 GB/s  # to its CPU: nominal 450 GB/s per direction; an estimate, at the share that its NVLinks reach
