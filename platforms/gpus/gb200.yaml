# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
# A node here is what one NVLink fabric joins, so an NVL72 rack is --gpus-per-node 72.
format: 1
description: NVIDIA GB200, one of its two GPUs
speed: 2500 TFLOP/s  # stas00/ml-engineering
memory: 189471 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 8000 GB/s  # stas00/ml-engineering
fp32_share: 0.5
plain_fp32_share: 0.032  # 80 TFLOP/s; as public notes quote NVIDIA's NVL72 table
fp8_share: 2  # 5,000 TFLOP/s, from the same table
kernels_of: b200
flash2_efficiency: 0.17  # an estimate: the H100's rate for each multiprocessor
stack: pytorch
measured_as: [gb200, b200, h100]
links:
  intra_node: nvswitch
  nvlinks: 18
  nvlink_rate: 40 GB/s  # nominal 50 GB/s; an estimate, at about the share that an A100 reaches
  pcie_rate: 48 GB/s  # an estimate: PCIe 5 x16, as to a NIC
  c2c_rate: 180 GB/s  # two GPUs divide their CPU's nominal 450 GB/s per direction; an estimate, at 80% of that
