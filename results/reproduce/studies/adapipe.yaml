# AdaPipe against 1F1B with full recomputation, within 70 GiB of each A100's 80.
format: 1
name: AdaPipe on GPT-3 and Llama 2
platform: a100-8x8
pp: 8
dp: 1
microbatch-size: 1
reserve: 10GiB
sequence-parallel: true
kernels: fused
attention: fused  # the paper runs FlashAttention; the stack alone would set plain attention
stack: megatron
strategies: adapipe,1f1b:partition=blockwise:recompute=full
lambda: 1  # The papers' own methods.
grid:
  model:
    - {name: GPT-3 175B, workload: gpt3-175b, tp: 8, set: n_positions=16384}
    - {name: Llama 2 70B, workload: llama2-70b, tp: 4, set: max_position_embeddings=16384}
  sequence:
    - {name: 4096 tokens, context: 4096, global-batch: 128}
    - {name: 8192 tokens, context: 8192, global-batch: 64}
    - {name: 16384 tokens, context: 16384, global-batch: 32}
