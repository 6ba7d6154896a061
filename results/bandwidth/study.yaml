# Is a faster network worth buying? Each row is tuned afresh at its rate. The last strategy is free to choose any plan.
format: 1
name: SDXL on 16 A100s, from 1 to 400 Gb/s between the nodes
command: tune
workload: sdxl
platform: a100-2x8-ethernet
global-batch: 256
grid:
  strategy:
    - {name: data parallel, strategies: [ddp, zero1, zero2, zero3, hsdp]}
    - {name: 1f1b at pp 4, strategy: 1f1b, pp: 4}
    - {name: pulse at pp 4, strategy: pulse, pp: 4}
    - {name: best of all}
  link: ["nic*=1Gbps", "nic*=2.5Gbps", "nic*=10Gbps", "nic*=25Gbps", "nic*=50Gbps", "nic*=100Gbps", "nic*=400Gbps"]
