# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
format: 1
description: AMD Instinct MI300X
speed: 1307 TFLOP/s  # stas00/ml-engineering
memory: 196592 MiB  # as rocm-smi reports it in public logs
memory_bandwidth: 5300 GB/s  # stas00/ml-engineering
fp32_share: 0.5
plain_fp32_share: 0.125  # 163.4 TFLOP/s; as public notes quote AMD's data sheet
fp8_share: 2  # 2,615 TFLOP/s, likewise
kernels_of: h100
flash_attention: 2
stack: pytorch
matmul_efficiency: 0.51  # its best matrix product (stas00/ml-engineering)
fp8_efficiency: 0.45  # an estimate: the H100's, lowered in the same proportion
convolution_efficiency: 0.35  # an estimate
attention_efficiency: 0.31  # an estimate
links:
  intra_node: mesh
  nvlinks: 7  # Infinity Fabric links, one to each peer
  nvlink_rate: 45 GB/s  # nominal 64 GB/s; all-reduces reach 48 on two GPUs and 313 over seven links (stas00/ml-engineering)
  pcie_rate: 48 GB/s  # PCIe 5 x16, nominal 63 GB/s; an estimate
