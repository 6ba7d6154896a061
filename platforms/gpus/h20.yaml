# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: NVIDIA H20 96 GB
speed: 148 TFLOP/s  # willitrunai.com
memory: 97871 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 4000 GB/s  # willitrunai.com
fp32_share: 0.5
plain_fp32_share: 0.297  # 44 TFLOP/s; public tables of peaks
fp8_share: 2  # 296 TFLOP/s; tomshardware.com
kernels_of: h100
tensor_core_share: 0.25  # its peak for each multiprocessor over that of the measured GPU
flash2_efficiency: 0.6  # an estimate: the A100's, whose tensor cores are about as fast
stack: pytorch
measured_as: [h20, h100]
links:
  intra_node: nvswitch
  nvlinks: 18
  nvlink_rate: 20 GB/s  # nominal 25 GB/s; an estimate, at about the share that an A100 reaches
  pcie_rate: 48 GB/s  # PCIe 5 x16, nominal 63 GB/s; an estimate
