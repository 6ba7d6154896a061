# One row of PULSE's throughput table; as written, SD 2 on V100.
# scripts/reproduce replaces the keys from 'workload' on for each row.
format: 1
name: PULSE's throughput table
strategies: pulse:partition=mirrored,hanayo:skips=stack,1f1b:skips=stack,zero2
transfers: rendezvous
workload: sd2-4.6b
context-gradient: true
platform: v100-2x8
pp: 8
microbatches: 8
microbatch-size: 32
partition: unet-blocks
waves: 1
