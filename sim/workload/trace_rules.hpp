#pragma once

#include <array>

#include "sim/core/names.hpp"
#include "sim/workload/workload.hpp"

/// The spellings and defaults of the trace format, which its reader and writer share.
namespace bubblesim::workload::trace_rules {

constexpr int format = 1;

constexpr std::array<Named<Family>, 4> families{{{"unknown", Family::unknown},
                                                 {"unet", Family::unet},
                                                 {"diffusion_transformer", Family::diffusion_transformer},
                                                 {"language_model", Family::language_model}}};

constexpr std::array<Named<OpKind>, 4> op_kinds{{{"matmul", OpKind::matmul},
                                                 {"convolution", OpKind::convolution},
                                                 {"attention", OpKind::attention},
                                                 {"memory", OpKind::memory}}};

constexpr std::array<Named<Encoder::Job>, 3> encoder_jobs{{{"encodes_text", Encoder::Job::encodes_text},
                                                           {"encodes_pixels", Encoder::Job::encodes_pixels},
                                                           {"decodes_latent", Encoder::Job::decodes_latent}}};

/// The keys of `parameter_bytes`.
constexpr std::array<Named<double ParameterBytes::*>, 9> parameter_sizes{{{"weight", &ParameterBytes::weight},
                                                                          {"gradient", &ParameterBytes::gradient},
                                                                          {"optimizer", &ParameterBytes::optimizer},
                                                                          {"frozen", &ParameterBytes::frozen},
                                                                          {"quantised", &ParameterBytes::quantised},
                                                                          {"cast", &ParameterBytes::cast},
                                                                          {"bucket", &ParameterBytes::bucket},
                                                                          {"stepping", &ParameterBytes::stepping},
                                                                          {"fp8", &ParameterBytes::fp8}}};

/// The keys of `sample`.
constexpr std::array<Named<int SampleSize::*>, 4> sample_sizes{{{"height", &SampleSize::height},
                                                                {"width", &SampleSize::width},
                                                                {"frames", &SampleSize::frames},
                                                                {"text_tokens", &SampleSize::text_tokens}}};

constexpr std::array<Named<Streams>, 2> stream_rules{
    {{"per-direction", Streams::per_direction}, {"per-pair", Streams::per_pair}}};

/// The lists of edges, in the order that edges from one layer take unless they have an `order`.
constexpr std::array<Named<EdgeKind>, 3> edge_lists{
    {{"skips", EdgeKind::skip}, {"residuals", EdgeKind::residual}, {"conditioning", EdgeKind::conditioning}}};

/// The operation that a bare `forward_flops` stands for. It also gives the default backward of a measured time.
inline Op bare_op(const Layer& layer, double flops) {
  const bool frozen = layer.parameters > 0 && layer.frozen_parameters == layer.parameters;
  return {.kind = OpKind::matmul,
          .flops = flops,
          .input_grad = layer.output_gradient ? 1.0 : 0.0,
          .weight_grad = layer.output_gradient && !frozen ? 1.0 : 0.0};
}

inline double default_backward(const Layer& layer, double forward) {
  const Op op = bare_op(layer, 0);
  return forward * (op.input_grad + op.weight_grad);
}

inline double default_weight_grad(const Layer& layer, double backward) {
  return backward * bare_op(layer, 0).weight_grad / 2;
}

/// `input_bytes` is the output of the layer before, or the model's input.
inline bool default_saves_input(const Layer& layer, double input_bytes) { return layer.saved_bytes >= input_bytes; }

}  // namespace bubblesim::workload::trace_rules
