# Written by scripts/calibrate.
format: 1
description: Eager PyTorch under xDiT
gpus:
  h100:  # runs fitted: 1
    launch_time: 39.5 us
  other:  # no runs: the geometric mean of the fitted GPUs
    launch_time: 39.5 us
