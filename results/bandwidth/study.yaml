# Is a faster network worth buying? Each strategy is tuned afresh at each rate.
format: 1
name: SDXL on 16 A100s, from 1 to 400 Gb/s between the nodes
command: tune
workload: sdxl
platform: a100-2x8-ethernet
global-batch: 256
grid:
  strategy: [zero1, 1f1b, pulse]
  link: ["nic*=1Gbps", "nic*=2.5Gbps", "nic*=10Gbps", "nic*=25Gbps", "nic*=100Gbps", "nic*=400Gbps"]
