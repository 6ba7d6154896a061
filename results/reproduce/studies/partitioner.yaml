# PULSE's partitioner against a fold of equal numbers of blocks, on one node of 8 V100s.
format: 1
name: PULSE's partitioner against block-wise folding
platform: v100-2x8
transfers: rendezvous
partition: unet-blocks
context-gradient: true
microbatch-size: 32
strategies: pulse:partition=mirrored,pulse
lambda: 1  # The papers' own methods.
grid:
  case:
    - {name: "SD 2, pp 2", workload: sd21, latent: 32, pp: 2, dp: 4, microbatches: 2}
    - {name: "SD 2 1.7B, pp 2", workload: sd2-1.7b, pp: 2, dp: 4, microbatches: 2}
    - {name: "SD 2 1.7B, pp 4", workload: sd2-1.7b, pp: 4, dp: 2, microbatches: 4}
    - {name: "SD 2 2.5B, pp 4", workload: sd2-2.5b, pp: 4, dp: 2, microbatches: 4}
    - {name: "SD 2 2.5B, pp 8", workload: sd2-2.5b, pp: 8, dp: 1, microbatches: 8}
    - name: U-ViT 2.7B, pp 4
      workload: uvit-2.7b
      context-gradient: false
      partition: blockwise
      pp: 4
      dp: 2
      microbatches: 4
      microbatch-size: 16
    - name: Hunyuan 3B, pp 8
      workload: hunyuan-3b
      context-gradient: false
      partition: blockwise
      pp: 8
      dp: 1
      microbatches: 8
      microbatch-size: 2
