# The one run that AdaPipe's artifact gives in full, within 35 GiB of each A100's 40.
format: 1
name: AdaPipe on 8 PCIe A100s
platform: a100-pcie.xml  # from 'bubblesim platform generate --gpu a100-pcie-40gb'
workload: gpt3-175b
set: [n_layer=24, n_embd=6144, n_head=48, n_positions=8192]
context: 8192
tp: 2
pp: 4
global-batch: 64
microbatch-size: 1
reserve: 5GiB
sequence-parallel: true
kernels: fused
attention: fused  # the paper runs FlashAttention; the stack alone would set plain attention
stack: megatron
strategies: 1f1b:partition=blockwise:recompute=adaptive,adapipe
lambda: 1  # The papers' own methods.
