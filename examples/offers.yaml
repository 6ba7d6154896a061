# Which of three offers trains this model most cheaply? The prices are made up: put in those of your quotes.
name: SDXL on three offers (made-up prices)
workload: sdxl                # or the path of your own config.json, from this file's folder
global-batch: 256
samples: 100M
offers:                       # a price is that of one GPU for an hour; a node has 8 GPUs unless you say otherwise
  - {name: A100 on Ethernet, gpu: a100, nodes: 2, nic-rate: 10Gbps, price: 1.10}
  - {name: H100 on InfiniBand, gpu: h100, nodes: 4, nics: 8, nic-rate: 400Gbps, price: 4.20}
  - {name: L40S on Ethernet, gpu: l40s, nodes: 4, nic-rate: 100Gbps, price: 1.35}
