# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA B200
speed: 2250 TFLOP/s
memory: 183359 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 7700 GB/s
fp32_share: 0.5
plain_fp32_share: 0.0333  # 75 TFLOP/s; as public notes quote NVIDIA's HGX B200 table
fp8_share: 2  # 4,500 TFLOP/s, from the same table
kernels_of: b200
flash2_efficiency: 0.17  # an estimate: the H100's rate for each multiprocessor
stack: pytorch
measured_as: [b200, h100]
links:
  intra_node: nvswitch
  nvlinks: 18
  nvlink_rate: 40 GB/s  # nominal 50 GB/s; an estimate, at about the share that an A100 reaches
  pcie_rate: 48 GB/s  # PCIe 5 x16, nominal 63 GB/s; an estimate
