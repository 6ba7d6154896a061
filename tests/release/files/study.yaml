format: 1
name: Two shards
workload: measured.yaml
platform: platform.xml
pp: 2
dp: 1
cuts: [4]
grid:
  strategy: [gpipe, "1f1b:skips=direct"]
  batch: [{name: "small, even", microbatches: 2}, {microbatches: 3, microbatch-size: 2}]
