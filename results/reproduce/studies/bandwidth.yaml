# The speed-up against the rate of each node's link.
# scripts/reproduce replaces the five keys from 'workload' on for each row of the paper's table.
format: 1
name: PULSE's speed-up against the network's rate
workload: uvit-2.7b
platform: v100-2x8
pp: 4
microbatches: 4
microbatch-size: 16
transfers: rendezvous
strategies: pulse,1f1b:partition=blockwise:skips=stack
grid:
  link:
    - nic*=0.25GB/s
    - nic*=0.5GB/s
    - nic*=1GB/s
    - nic*=1.5GB/s
    - nic*=2.5GB/s
    - nic*=4GB/s
    - nic*=6.5GB/s
    - nic*=10GB/s
    - nic*=19GB/s
    - nic*=30GB/s
    - nic*=50GB/s
    - nic*=100GB/s
