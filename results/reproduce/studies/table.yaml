# One row of PULSE's throughput table.
# scripts/reproduce replaces the five keys from 'workload' on for each row of the paper's table.
format: 1
name: PULSE's throughput table
workload: uvit-2.7b
platform: v100-2x8
pp: 4
microbatches: 4
microbatch-size: 16
transfers: rendezvous
strategies: pulse,hanayo:waves=2:partition=blockwise:skips=stack,1f1b:partition=blockwise:skips=stack,zero2
