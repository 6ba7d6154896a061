# The byte counts that the paper gives outside its table. They follow from the models' shapes alone.
format: 1
name: PULSE's traffic
platform: v100-2x8
dp: 1
microbatches: 8
partition: blockwise
strategies: pulse:partition=mirrored,1f1b:skips=stack
lambda: 1  # The papers' own methods.
grid:
  case:
    - {name: "Hunyuan 1.5B, pp 2", workload: hunyuan-dit, latent: 64, pp: 2}
    - {name: "Hunyuan 1.5B, pp 8", workload: hunyuan-dit, latent: 64, pp: 8}
    - {name: "U-ViT-H, pp 4", workload: uvit-h, pp: 4}
    - {name: "SD 2, pp 4", workload: sd21, latent: 32, pp: 4, partition: unet-blocks, context-gradient: true}
    - {name: "SD 2 2.5B, pp 4", workload: sd2-2.5b, pp: 4, partition: unet-blocks, context-gradient: true}
