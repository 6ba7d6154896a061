format: 1
description: Software with a fused optimizer
gpus:
  a100: {matmul_efficiency: 0.75, optimizer_passes: 1}
  other: {launch_time: 20 us}
