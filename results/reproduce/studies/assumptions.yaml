# What the paper leaves open, changed one at a time.
# scripts/reproduce replaces the five keys from 'workload' on for each row of the paper's table.
format: 1
name: PULSE's speed-up under other assumptions
workload: uvit-2.7b
platform: v100-2x8
pp: 4
microbatches: 4
microbatch-size: 16
transfers: rendezvous
strategies: pulse,1f1b:partition=blockwise:skips=stack
grid:
  assumption:
    - {name: the fixed settings}
    - {name: pp 4, pp: 4, microbatches: 4}
    - {name: pp 8, pp: 8, microbatches: 8}
    - {name: 16 microbatches, microbatches: 16}
    - {name: microbatches of 2, microbatch-size: 2}
    - {name: microbatches of 32, microbatch-size: 32}
    - {name: partitioner ignores transfers, lambda: 0}
    - {name: order from equal slots, ordering: slots}
    - {name: attention that stores its scores, attention: plain}
    - {name: full recomputation, recompute: full}
