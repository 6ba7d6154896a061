# The paper's other 2.3×: U-ViT on the 910A over ZeRO-2, against the rate of each node's link.
format: 1
name: PULSE over ZeRO-2 against the network's rate
workload: uvit-2.7b
platform: ascend910-8x8
pp: 8
microbatches: 8
microbatch-size: 16
transfers: rendezvous
strategies: pulse:partition=mirrored,zero2,zero2:sharding-style=deepspeed:bucket=1GB
lambda: 1  # The papers' own methods.
grid:
  link: [nic*=1GB/s, nic*=2GB/s, nic*=4GB/s, nic*=9.5GB/s, nic*=19GB/s]
