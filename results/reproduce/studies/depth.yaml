# PULSE on one node of 8 V100s, by the pipeline's depth. The three SD 2 shapes have 1.6 to 1.7B parameters.
format: 1
name: PULSE's throughput against the pipeline's depth
platform: v100-2x8
transfers: rendezvous
strategy: pulse
grid:
  model:
    - name: SD 2 1.7B, wide
      workload: sd21
      latent: 32
      set: ["block_out_channels=[448,896,1792,1792]", "attention_head_dim=[7,14,28,28]"]
    - {name: "SD 2 1.7B, more resnets", workload: sd21, latent: 32, set: layers_per_block=5}
    - {name: "SD 2 1.7B, deeper transformers", workload: sd21, latent: 32, set: "transformer_layers_per_block=[1,1,5,5]"}
    - {name: U-ViT 2.7B, workload: uvit-2.7b}
    - {name: Hunyuan 1.5B, workload: hunyuan-dit, latent: 64}
  depth:
    - {name: pp 2, pp: 2, dp: 4, microbatches: 2}
    - {name: pp 4, pp: 4, dp: 2, microbatches: 4}
    - {name: pp 8, pp: 8, dp: 1, microbatches: 8}
  microbatch-size: [1, 2, 4, 8, 16, 32, 64, 128]
