format: 1
name: gpt2-large
family: language_model
input_bytes: 8192
tensor_parallel: 2
layers:
  - name: transformer.wte
    module: transformer.wte
    block: none
    parameters: 33587200
    output_bytes: 2621440
    saved_bytes: 1327104
    workspace_bytes: 10485760
    ops:
      - {kind: memory, activation_bytes: 5242880, input_grad: 0, weight_grad: 2, unit: embeddings}
      - {kind: memory, activation_bytes: 5242880, input_grad: 0, weight_grad: 2, unit: embeddings}
      - {kind: memory, activation_bytes: 7864320, unit: embeddings}
      - {kind: memory, activation_bytes: 6553600, unit: embeddings}
    units:
      - {name: embeddings, saved_bytes: 1310720}
    collectives:
      - {kind: all_reduce, bytes: 2621440}
  - name: transformer.h.0.attn
    module: transformer.h.0
    block: 0
    parameters: 3282560
    output_bytes: 2621440
    saved_bytes: 14467072
    workspace_bytes: 10485760
    ops:
      - {kind: memory, activation_bytes: 5242880, weight_bytes: 5120, input_grad: 2.5, unit: norm}
      - {kind: matmul, flops: 5033164800, activation_bytes: 6553600, weight_bytes: 4915200, shape: [1024, 1280, 1920], weight_grad: 1, unit: "query, key and value"}
      - {kind: memory, activation_bytes: 2621440, unit: "cached key and value"}
      - {kind: memory, activation_bytes: 2621440, unit: "cached key and value"}
      - {kind: attention, flops: 2684354560, activation_bytes: 5242880, shape: [10240, 1024, 64], input_grad: 2.5, causal: true, unit: attention}
      - {kind: matmul, flops: 1677721600, activation_bytes: 3932160, weight_bytes: 1638400, shape: [1024, 640, 1280], weight_grad: 1, unit: dropout}
      - {kind: memory, activation_bytes: 6553600, unit: dropout}
      - {kind: memory, activation_bytes: 7864320}
    units:
      - {name: norm, saved_bytes: 2629632}
      - {name: "query, key and value", saved_bytes: 3932160}
      - {name: "cached key and value", saved_bytes: 2621440}
      - {name: attention, saved_bytes: 1351680, selective: true}
      - {name: dropout, saved_bytes: 1310720}
    collectives:
      - {kind: all_reduce, bytes: 2621440, backward: true}
      - {kind: all_reduce, bytes: 2621440}
  - name: transformer.h.0.ff
    module: transformer.h.0
    block: 0
    continues: true
    parameters: 6560000
    output_bytes: 2621440
    saved_bytes: 32776192
    workspace_bytes: 13107200
    ops:
      - {kind: memory, activation_bytes: 5242880, weight_bytes: 5120, input_grad: 2.5, unit: norm}
      - {kind: matmul, flops: 6710886400, activation_bytes: 7864320, weight_bytes: 6553600, shape: [1024, 1280, 2560], weight_grad: 1, unit: "first projection"}
      - {kind: memory, activation_bytes: 94371840, kernels: 8, input_grad: 1.5, unit: activation}
      - {kind: matmul, flops: 6710886400, activation_bytes: 7864320, weight_bytes: 6553600, shape: [1024, 2560, 1280], weight_grad: 1, unit: dropout}
      - {kind: memory, activation_bytes: 6553600, unit: dropout}
      - {kind: memory, activation_bytes: 7864320}
    units:
      - {name: norm, saved_bytes: 2629632}
      - {name: "first projection", saved_bytes: 5242880}
      - {name: activation, saved_bytes: 20971520}
      - {name: dropout, saved_bytes: 1310720}
    collectives:
      - {kind: all_reduce, bytes: 2621440, backward: true}
      - {kind: all_reduce, bytes: 2621440}
  - name: transformer.ln_f
    module: transformer.ln_f
    block: none
    parameters: 2560
    tied_to: transformer.wte
    tied_parameters: 32276480
    output_bytes: 51642368
    saved_bytes: 108535808
    loss_bytes: 103284736
    workspace_bytes: 206569472
    ops:
      - {kind: memory, activation_bytes: 5242880, weight_bytes: 5120, input_grad: 2.5, unit: norm}
      - {kind: matmul, flops: 66102231040, activation_bytes: 54263808, weight_bytes: 64552960, shape: [1024, 1280, 25216], weight_grad: 1, unit: loss}
      - {kind: memory, activation_bytes: 154927104, unit: loss}
      - {kind: memory, activation_bytes: 309854208, kernels: 2, input_grad: 1.5, unit: loss}
    units:
      - {name: norm, saved_bytes: 2629632}
      - {name: loss, saved_bytes: 103284736}
    collectives:
      - {kind: all_reduce, bytes: 2621440, backward: true}
      - {kind: all_reduce, bytes: 4096}
      - {kind: all_reduce, bytes: 4096}
      - {kind: all_reduce, bytes: 4096}
