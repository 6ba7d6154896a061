# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA B300 SXM 288 GB
speed: 2250 TFLOP/s  # stas00/ml-engineering
memory: 275040 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 8000 GB/s  # stas00/ml-engineering
fp32_share: 0.5
plain_fp32_share: 0.0333  # 75 TFLOP/s; as public notes quote NVIDIA's HGX B300 table
fp8_share: 2  # 4,500 TFLOP/s, from the same table
kernels_of: b200
flash2_efficiency: 0.17  # an estimate: the H100's rate for each multiprocessor
stack: pytorch
measured_as: [b300, b200, h100]
links:
  intra_node: nvswitch
  nvlinks: 18
  nvlink_rate: 40 GB/s  # nominal 50 GB/s; an estimate, at about the share that an A100 reaches
  pcie_rate: 96 GB/s  # PCIe 6 x16, nominal 126 GB/s; an estimate
