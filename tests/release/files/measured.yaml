format: 1
name: measured
family: unet
input_bytes: 32000
layers:
  - name: embed
    block: none
    parameters: 2000000
    frozen_parameters: 1000000
    output_bytes: 4000000
    saved_bytes: 1000000
    forward_time: 0.001
  - name: "entrée"
    module: down.0
    parameters: 10000000
    output_bytes: 4000000
    saved_bytes: 40000000
    workspace_bytes: 3000000
    forward_time: 0.01
    backward_time: 0.021
    weight_grad_time: 0.008
    split_time: 0.001
  - name: down
    parameters: 20000000
    output_bytes: 2000000
    saved_bytes: 32000000
    forward_time: 0.009
  - name: middle
    parameters: 80000000
    output_bytes: 1000000
    saved_bytes: 8000000
    timings:
      - {batch: 1, forward_time: 0.005}
      - {batch: 8, forward_time: 0.024}
  - name: up
    parameters: 30000000
    output_bytes: 4000000
    saved_bytes: 40000000
    forward_time: 0.012
  - name: out
    parameters: 15000000
    output_bytes: 4000000
    saved_bytes: 56000000
    forward_time: 0.014
  - name: head
    block: none
    parameters: 20000
    output_bytes: 32000
    saved_bytes: 8000000
    loss_bytes: 1000000
    forward_time: 0.001
skips:
  - {from: "entrée", to: out}
  - {from: down, to: up}
residuals:
  - {from: embed, to: middle, bytes: 1000000}
conditioning:
  - {name: time, from: embed, bytes: 2560}
  - {name: text, from: embed, bytes: 158000, gradient: false, to: [down, up]}
