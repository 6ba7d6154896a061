# For hosts that name no profile. The host gives the speed and the memory.
format: 1
description: Any GPU, from its host's speed and memory
flops_per_byte: 160  # speed over memory bandwidth: 139 for a V100, 156 for an A100, 164 for an RTX 4090
plain_fp32_share: 0.0625  # an estimate: that of an A100
