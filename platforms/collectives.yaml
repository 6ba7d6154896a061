# Written by scripts/calibrate.
a100:  # runs fitted: 45
  launch_factor: 1.75
  hop_factor: 1.69
  ll_efficiency: 0.484
  ramp_time: 8.03 us
  copy_rate: 652 GB/s
  all_to_all_time: 12.8 us
b200:  # runs fitted: 45
  launch_factor: 1.38
  hop_factor: 1.92
  ll_efficiency: 0.384
  switch_efficiency: 0.683
  ramp_time: 3.86 us
  copy_rate: 1600 GB/s
  all_to_all_time: 12.7 us
h100:  # runs fitted: 45
  launch_factor: 0.906
  hop_factor: 1.38
  ll_efficiency: 0.49
  switch_efficiency: 0.839
  ramp_time: 4.02 us
  copy_rate: 1450 GB/s
  all_to_all_time: 9.37 us
h200:  # runs fitted: 45
  launch_factor: 0.804
  hop_factor: 1.63
  ll_efficiency: 0.5
  switch_efficiency: 0.834
  ramp_time: 2.89 us
  copy_rate: 1450 GB/s
  all_to_all_time: 10.4 us
