description: The same kernels, replayed from CUDA graphs
gpus:
  other: {launch_time: 0}
