# How should 16 GPUs be split between pipeline and replicas, and how large should a microbatch be?
format: 1
name: SDXL on 16 A100s with Ethernet, by microbatch size and pp × dp
workload: sdxl
platform: a100-2x8-ethernet
global-batch: 256
grid:
  strategy: [1f1b, pulse]
  pp: [2, 4, 8, 16]             # dp fills the platform: 8, 4, 2, 1
  microbatch-size: [1, 2, 4, 8]
