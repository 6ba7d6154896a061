# Written by bubblesim calibrate.
format: 1
description: "Eager PyTorch under xDiT"
runs:
  a100: {inference: 9}
  h100: {inference: 10}
  h20: {inference: 3}
  l40: {inference: 3}
  v100: {inference: 2}
misfit: {a100: 0.208, h100: 0.143, h20: 0.019, l40: 0.160, v100: 0.108}
gpus:
  a100:
    launch_time: 29.1 us
    collective_launches: 3.58
  a5000:
    launch_time: 29.1 us
    collective_launches: 3.69
  h100:
    launch_time: 31.4 us
    collective_launches: 3.73
  h20:
    launch_time: 28.1 us
    collective_launches: 3.69
  l20:
    launch_time: 28.1 us
    collective_launches: 3.69
  l40:
    launch_time: 29.1 us
    collective_launches: 3.69
  l40s:
    launch_time: 27.9 us
    collective_launches: 3.69
  other:
    launch_time: 28.1 us
    collective_launches: 3.69
  rtx3090:
    launch_time: 27.1 us
    collective_launches: 3.69
  rtx4090:
    launch_time: 23.2 us
    collective_launches: 3.69
  v100:
    launch_time: 29.8 us
    collective_launches: 3.69
