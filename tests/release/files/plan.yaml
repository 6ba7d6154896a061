format: 1
workload: {name: measured, layers: 7, fingerprint: "775249929cf51916"}
inputs: {link: nic*=10Gbps, platform: "./platform.xml", stack: stack.yaml, workload: "./measured.yaml"}
dp: 1
tp: 1
microbatch_size: 1
microbatches: 4
layout: dp-inside
skips: relay
transfers: blocking
sharding: none
bucket_bytes: 26214400
stages:
  - device: 0
    first_layer: 0
    last_layer: 1
    first_layer_name: embed
    module: ""
    recompute: {entrée: full}
  - device: 1
    first_layer: 2
    last_layer: 3
    first_layer_name: down
    module: ""
    recompute: {down: full, middle: full}
  - device: 2
    first_layer: 4
    last_layer: 4
    first_layer_name: up
    module: ""
    recompute: {up: full}
  - device: 3
    first_layer: 5
    last_layer: 6
    first_layer_name: out
    module: ""
    recompute: {out: full}
order: ["0F0,0F1,0F2,0F3,0B0,0B1,0B2,0B3", "1F0,1F1,1F2,1B0,1F3,1B1,1B2,1B3", "2F0,2F1,2B0,2F2,2B1,2F3,2B2,2B3", "3F0,3B0,3F1,3B1,3F2,3B2,3F3,3B3"]
