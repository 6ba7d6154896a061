# Written by bubblesim calibrate.
format: 1
description: "The same kernels, replayed from CUDA graphs"
runs:
  a100: {inference: 8}
  b200: {training: 1}
  h100: {training: 7}
  l40s: {training: 1}
misfit: {a100: 0.098, b200: 0.169, h100: 0.109, l40s: 0.109}
gpus:
  a100:
    launch_time: 0 us
  a5000:
    launch_time: 0 us
  b200:
    launch_time: 0 us
  h100:
    launch_time: 0 us
  h20:
    launch_time: 0 us
  l20:
    launch_time: 0 us
  l40:
    launch_time: 0 us
  l40s:
    launch_time: 0 us
  other:
    launch_time: 0 us
  rtx3090:
    launch_time: 0 us
  rtx4090:
    launch_time: 0 us
  v100:
    launch_time: 0 us
