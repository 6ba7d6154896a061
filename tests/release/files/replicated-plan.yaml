format: 1
workload: {name: measured, layers: 7, fingerprint: "775249929cf51916"}
inputs: {platform: "./platform.xml", workload: "./measured.yaml"}
dp: 2
tp: 1
microbatch_size: 1
microbatches: 2
layout: pp-inside
skips: relay
transfers: overlap
sharding: gradients
bucket_bytes: 26214400
stages:
  - {device: 0, first_layer: 0, last_layer: 3, first_layer_name: embed, module: ""}
  - {device: 1, first_layer: 4, last_layer: 6, first_layer_name: up, module: ""}
order: ["0F0,0F1,0B0,0B1", "1F0,1B0,1F1,1B1"]
