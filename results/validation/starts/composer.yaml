description: MosaicML's Composer with FSDP
flags: {kernels: fused}
gpus:
  other: {}
