# PULSE and ever better baselines, on the real links and on links without a limit.
format: 1
name: What PULSE's speed-up is made of
workload: sd2-4.6b
context-gradient: true
platform: v100-2x8
pp: 8
microbatches: 8
microbatch-size: 32
transfers: rendezvous
lambda: 1  # The papers' own methods.
grid:
  link: [default, "*=1000000GB/s"]
  plan:
    - {name: pulse, strategy: pulse, partition: mirrored}
    - {name: pulse overlapped, strategy: pulse, partition: mirrored, transfers: overlap}
    - {name: paper, strategy: 1f1b, partition: unet-blocks, skips: stack}
    - {name: balanced, strategy: 1f1b, skips: stack}
    - {name: direct, strategy: 1f1b, skips: direct, transfers: overlap}
    - {name: zbv, strategy: zbv, skips: direct, transfers: overlap}
