# The paper's baseline, improved step by step, and PULSE under both rules for transfers.
# scripts/reproduce replaces the five keys from 'workload' on for each row of the paper's table.
format: 1
name: PULSE against a better 1F1B
workload: uvit-2.7b
platform: v100-2x8
pp: 4
microbatches: 4
microbatch-size: 16
grid:
  strategy:
    - {name: pulse, strategy: pulse, transfers: rendezvous}
    - {name: pulse overlapped, strategy: pulse, transfers: overlap}
    - {name: as in the paper, strategy: 1f1b, partition: blockwise, skips: stack, transfers: rendezvous}
    - {name: balanced, strategy: 1f1b, skips: stack, transfers: rendezvous}
    - {name: overlapped, strategy: 1f1b, skips: stack, transfers: overlap}
    - {name: direct, strategy: 1f1b, skips: direct, transfers: overlap}
