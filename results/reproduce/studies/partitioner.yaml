# PULSE's partitioner against a fold of equal numbers of blocks. The three SD 2 shapes have 2.4 to 2.6B parameters.
format: 1
name: PULSE's partitioner against block-wise folding
platform: v100-2x8
pp: 4
microbatches: 4
transfers: rendezvous
strategies: pulse,pulse:partition=blockwise
grid:
  model:
    - name: SD 2 2.5B, wide
      workload: sd21
      latent: 32
      set: ["block_out_channels=[576,1088,2176,2176]", "attention_head_dim=[9,17,34,34]"]
    - {name: "SD 2 2.5B, more resnets", workload: sd21, latent: 32, set: layers_per_block=8}
    - {name: "SD 2 2.5B, deeper transformers", workload: sd21, latent: 32, set: "transformer_layers_per_block=[1,1,9,9]"}
    - {name: U-ViT 2.7B, workload: uvit-2.7b}
    - {name: Hunyuan 3B, workload: hunyuan-3b, pp: 8, microbatches: 8}
  microbatch-size: [1, 2, 4, 8, 16, 32, 64]
