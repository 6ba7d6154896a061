a100:
  launch_factor: 1.7
  hop_factor: 1.4
  ll_efficiency: 0.42
  switch_efficiency: 0
  ramp_time: 3 us
  copy_rate: 550 GB/s
h100:
  launch_factor: 0.8
  hop_factor: 1.4
  ll_efficiency: 0.42
  switch_efficiency: 0.8
  ramp_time: 3 us
  copy_rate: 750 GB/s
h200:
  launch_factor: 0.8
  hop_factor: 1.4
  ll_efficiency: 0.42
  switch_efficiency: 0.8
  ramp_time: 3 us
  copy_rate: 750 GB/s
b200:
  launch_factor: 1.3
  hop_factor: 2
  ll_efficiency: 0.42
  switch_efficiency: 0.65
  ramp_time: 3 us
  copy_rate: 1200 GB/s
