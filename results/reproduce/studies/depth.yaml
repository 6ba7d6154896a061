# PULSE on one node of 8 V100s, by the pipeline's depth.
format: 1
name: PULSE's throughput against the pipeline's depth
platform: v100-2x8
transfers: rendezvous
strategy: pulse
lambda: 1  # The papers' own methods.
partition: mirrored
grid:
  model:
    - {name: SD 2 1.7B, workload: sd2-1.7b, context-gradient: true}
    - {name: U-ViT 2.7B, workload: uvit-2.7b}
    - {name: Hunyuan 1.5B, workload: hunyuan-dit, latent: 64}
  depth:
    - {name: pp 2, pp: 2, dp: 4, microbatches: 2}
    - {name: pp 4, pp: 4, dp: 2, microbatches: 4}
    - {name: pp 8, pp: 8, dp: 1, microbatches: 8}
  microbatch-size: [1, 2, 4, 8, 16, 32, 64, 128, 256]
