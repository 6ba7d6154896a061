# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
# For cards that have their bridges, give --intra-node nvlink-pairs.
format: 1
description: NVIDIA H100 NVL 94 GB, one card of a pair
speed: 835 TFLOP/s  # pytorch/torchtitan's table of peaks
memory: 95830 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 3900 GB/s  # stas00/ml-engineering
fp32_share: 0.5
plain_fp32_share: 0.0719  # 60 TFLOP/s; public tables of peaks
fp8_share: 2  # an estimate: twice the 16-bit peak, as on every other H100
kernels_of: h100
flash2_efficiency: 0.33  # what published runs of Wan and HunyuanVideo reach on an H100
stack: pytorch
measured_as: [h100-nvl, h100]
links:
  intra_node: pcie
  nvlinks: 12
  nvlink_rate: 20 GB/s  # nominal 25 GB/s; an estimate, at about the share that an A100 reaches
  pcie_rate: 48 GB/s  # PCIe 5 x16, nominal 63 GB/s; an estimate
