# The settings of SD 2 on V100, changed one at a time.
format: 1
name: PULSE's speed-up under other assumptions
workload: sd2-4.6b
context-gradient: true
platform: v100-2x8
pp: 8
microbatches: 8
microbatch-size: 32
transfers: rendezvous
partition: mirrored
strategies: pulse,1f1b:partition=unet-blocks:skips=stack
lambda: 1  # The papers' own methods.
grid:
  assumption:
    - {name: None}
    - {name: 16 microbatches, microbatches: 16}
    - {name: 32 microbatches, microbatches: 32}
    - {name: Microbatches of 16, microbatch-size: 16}
    - {name: A skip may lie inside one stage, partition: balanced}
    - {name: λ = 0, lambda: 0}
    - {name: λ = 4, lambda: 4}
    - {name: λ = 16, lambda: 16}
    - {name: The order comes from equal slots, ordering: slots}
    - {name: Attention stores its scores, attention: plain}
    - {name: Fused kernels, kernels: fused}
    - {name: Full recomputation, recompute: full}
    - {name: A sharded optimizer, sharding: optimizer}
    - {name: Each pipeline lies inside a node, layout: pp-inside}
