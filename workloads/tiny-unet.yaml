# A small UNet with made-up figures, to copy and edit. docs/traces.md defines every key.
#
#   bubblesim workload workloads/tiny-unet.yaml
#   bubblesim compare --workload workloads/tiny-unet.yaml --platform v100-2x8 --pp 4
format: 1
name: tiny-unet

# In execution order; each layer feeds the next. Figures are per sample. Bare numbers are seconds and bytes.
layers:
  - name: embed
    block: none               # an embedding or a head: block-wise cuts leave it with its neighbour
    forward_time: 1ms
    parameters: 2M
    output_bytes: 4MB
    saved_bytes: 1MB

  - name: enc0
    forward_time: 10ms        # measured: used as written, times the microbatch size, on any GPU
    backward_time: 20ms       # default: twice the forward
    weight_grad_time: 8ms     # the part of the backward that can be put off; default: half
    parameters: 10M           # a count; default 0
    output_bytes: 4MB         # what a cut after this layer sends
    saved_bytes: 40MB         # held from the forward until the backward is done

  - {name: enc1, forward_time: 9ms, parameters: 20M, output_bytes: 2MB, saved_bytes: 32MB}
  - {name: enc2, forward_time: 8ms, parameters: 40M, output_bytes: 2MB, saved_bytes: 24MB}
  - {name: enc3, forward_time: 6ms, parameters: 80M, output_bytes: 1MB, saved_bytes: 12MB}

  # Small batches use a GPU badly. Times at several batch sizes, each for the whole batch, are interpolated.
  - name: mid0
    timings:
      - {batch: 1, forward_time: 5ms}
      - {batch: 8, forward_time: 24ms}
    parameters: 80M
    output_bytes: 1MB
    saved_bytes: 8MB

  # Without a measured time, give FLOPs: the cost model turns them into time on the platform's GPU.
  - {name: mid1, forward_flops: 300 GFLOP, parameters: 80M, output_bytes: 1MB, saved_bytes: 8MB}

  - {name: dec3, forward_time: 8ms, parameters: 120M, output_bytes: 2MB, saved_bytes: 16MB}
  - {name: dec2, forward_time: 11ms, parameters: 60M, output_bytes: 2MB, saved_bytes: 32MB}
  - {name: dec1, forward_time: 12ms, parameters: 30M, output_bytes: 4MB, saved_bytes: 40MB}
  - {name: dec0, forward_time: 14ms, parameters: 15M, output_bytes: 4MB, saved_bytes: 56MB}
  - {name: head, block: none, forward_time: 1ms, parameters: 20k, output_bytes: 32kB, saved_bytes: 8MB}

# Tensors that jump over layers. Each is as large as its producer's output, unless it has `bytes`.
skips:
  - {from: enc0, to: dec0}
  - {from: enc1, to: dec1}
  - {from: enc2, to: dec2}
  - {from: enc3, to: dec3}

# Tensors with many users. Without `to`, every later layer uses them.
conditioning:
  - {name: time, from: embed, bytes: 2560}
  # Without `from`, it is an input of the model, and needs no gradient.
  - {name: text, bytes: 158kB, to: [enc1, enc2, enc3, mid0, dec3, dec2, dec1]}
