# Written by scripts/calibrate. docs/validation.md says what each figure is.
stacks:
  compile: {inference: 0.290}
  composer: {training: 0.120}
  cuda-graphs: {inference: 0.130, training: 0.153}
  megatron: {training: 0.120}
  megatron-deepspeed: {training: 0.173}
  pytorch: {inference: 0.202, lora: 0.290, training: 0.149}
  torchtitan: {training: 0.125}
  transformer-engine: {training: 0.078}
  xdit: {inference: 0.237}
unseen_source: 0.290
calibrated: 0.200
kernels: 0.130
comparison: 0.068
memory: 0.102
