# Speed and bandwidth are the maker's data-sheet figures, as third parties quote them, unless marked.
# The Max-Q and Server editions run at other clocks.
format: 1
description: NVIDIA RTX PRO 6000 Blackwell, Workstation Edition
speed: 503.8 TFLOP/s  # with 32-bit accumulation; public notes that quote NVIDIA's Blackwell white paper
memory: 97887 MiB  # as nvidia-smi reports it in public logs
memory_bandwidth: 1792 GB/s  # hardware-corner.net
fp32_share: 0.5
plain_fp32_share: 0.25  # an estimate: that of the RTX A6000 and the L40S
fp8_share: 2  # an estimate: twice the 16-bit peak, as on the RTX PRO 5000 (hmc-tech.com)
kernels_of: rtx-pro-6000
flash_attention: 2
stack: pytorch
measured_as: rtx-pro-6000
links:
  intra_node: pcie
  pcie_rate: 48 GB/s  # PCIe 5 x16, nominal 63 GB/s; an estimate
