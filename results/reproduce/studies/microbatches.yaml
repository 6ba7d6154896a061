# PULSE against a balanced 1F1B with direct sends, by the length of an iteration. Both overlap their transfers.
format: 1
name: What remains of PULSE's speed-up
workload: sd2-4.6b
context-gradient: true
platform: v100-2x8
pp: 8
microbatch-size: 32
strategies: pulse:partition=mirrored,1f1b:skips=direct
lambda: 1  # The papers' own methods.
grid:
  microbatches: [8, 16, 32, 64]
