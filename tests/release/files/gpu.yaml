format: 1
description: A GPU that gives every constant itself
speed: 200 TFLOP/s
memory: 32 GiB
memory_bandwidth: 1500 GB/s
fp32_share: 0.25
measured_as: a100
matmul_efficiency: 0.7
convolution_efficiency: 0.6
attention_efficiency: 0.4
memory_efficiency: 0.8
kernel_time: 4 us
launch_time: 10 us
idle_tiles: 50
optimizer_passes: 2
backward_factor: 1.1
decode_efficiency: 0.2
network_efficiency: 0.9
links: {intra_node: nvswitch, nvlinks: 6, nvlink_rate: 20 GB/s, pcie_rate: 24 GB/s}
