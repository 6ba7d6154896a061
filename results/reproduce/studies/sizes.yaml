# Finds the largest microbatch that fits both PULSE and 1F1B.
# scripts/reproduce replaces the four keys from 'workload' on for each row of the paper's table.
format: 1
name: Microbatch sizes for PULSE's table
workload: uvit-2.7b
platform: v100-2x8
pp: 4
microbatches: 4
transfers: rendezvous
strategies: pulse,1f1b:partition=blockwise:skips=stack
grid:
  microbatch-size: [1, 2, 4, 8, 16, 32, 64, 128]
