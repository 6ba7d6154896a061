format: 1
workload: {name: gpt2-large, layers: 4, fingerprint: a7ffbdebdf8731e5}
inputs: {platform: "./platform.xml", workload: "./modelled.yaml"}
dp: 1
tp: 2
microbatch_size: 1
microbatches: 2
layout: dp-inside
skips: relay
transfers: overlap
sharding: none
bucket_bytes: 26214400
stages:
  - device: 0
    first_layer: 0
    last_layer: 2
    first_layer_name: transformer.wte
    module: transformer.wte
    recompute:
      transformer.h.0.attn: [attention]
  - {device: 1, first_layer: 3, last_layer: 3, first_layer_name: transformer.ln_f, module: transformer.ln_f}
order: ["0F0,0F1,0B0,0B1", "1F0,1F1,1B0,1B1"]
