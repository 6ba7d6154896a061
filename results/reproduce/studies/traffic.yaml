# Bytes between stages, which follow from the models' shapes alone.
format: 1
name: PULSE's traffic
platform: v100-2x8
dp: 1
microbatches: 8
strategies: pulse,1f1b:partition=blockwise:skips=stack
grid:
  case:
    - {name: "U-ViT 2.7B, pp 4", workload: uvit-2.7b, pp: 4}
    - {name: "U-ViT 2.7B, pp 8", workload: uvit-2.7b, pp: 8}
    - {name: "Hunyuan 3B, pp 8", workload: hunyuan-3b, pp: 8}
    - {name: "Hunyuan 1.5B, pp 2", workload: hunyuan-dit, latent: 64, pp: 2}
    - {name: "Hunyuan 1.5B, pp 8", workload: hunyuan-dit, latent: 64, pp: 8}
    - {name: "U-ViT-H, pp 4", workload: uvit-h, pp: 4}
    - {name: "SD 2, pp 4", workload: sd21, latent: 32, pp: 4}
