#include "sim/models/parts/attention.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sim/models/parts/products.hpp"

namespace bubblesim::models {
namespace {

/// Fused attention computes the scores again in its backward: five products against the forward's two.
constexpr double fused_attention_backward = 2.5;

double key_heads(const Attention& attention) {
  return attention.key_value_heads > 0 ? attention.key_value_heads : attention.heads;
}

Projections autocast_heads(Tape& tape, const Projections& heads) {
  return {autocast_down(tape, heads.query), autocast_down(tape, heads.key), autocast_down(tape, heads.value)};
}

/// A batched product of two activations, each of which the other's gradient needs.
Tensor activation_product(Tape& tape, const Tensor& a, const Tensor& b, const Tensor& like, double depth) {
  const Tensor y = tape.record({.kind = OpKind::matmul,
                                .flops = 2 * like.elements() * depth,
                                .activation_bytes = a.bytes() + b.bytes() + like.bytes(),
                                .rows = like.rows,
                                .depth = depth,
                                .columns = like.width,
                                .input_grad = a.gradient && b.gradient ? 2.0 : 1.0},
                               {a, b}, like);
  if (a.gradient) tape.save(b);
  if (b.gradient) tape.save(a);
  return y;
}

Tensor plain_attention(Tape& tape, const Attention& attention, Projections heads, const Tensor& like) {
  const Tensor& query = heads.query;
  if (heads.key.width < query.width) {
    for (Tensor* shared : {&heads.key, &heads.value}) {
      *shared = pointwise(tape, {*shared}, shared->shaped(shared->rows, query.width));
    }
  }
  Tensor scores = activation_product(tape, query, heads.key, like, attention.head_width);
  if (!tape.fused()) {
    // The scale and the mask.
    if (attention.causal) scores = copy(tape, copy(tape, scores));
    if (attention.float_softmax || tape.autocast()) scores = cast(tape, scores, float_bytes);
  }
  Tensor probabilities = activate(tape, scores, Activation::relu);  // Softmax, too, saves its result.
  probabilities = dropout(tape, cast(tape, probabilities, query.element_bytes), attention.dropout);
  const Tensor y =
      activation_product(tape, probabilities, heads.value, query.shaped(like.rows, attention.head_width), like.width);
  tape.unit(attention.prefix + "merged heads");
  return copy(tape, y.shaped(query.rows, query.width));
}

}  // namespace

Projections project(Tape& tape, const Attention& attention, const Tensor& x, const std::optional<Tensor>& context) {
  for (const auto& [count, what] :
       {std::pair{attention.heads, "attention heads"}, std::pair{key_heads(attention), "key-value heads"}}) {
    if (std::fmod(count, tape.tp()) == 0) continue;
    tape.refuse(fmt::format("tp {} does not divide the model's {} {}", tape.tp(), count, what));
  }
  const double query_width = attention.heads * attention.head_width;
  const double key_width = key_heads(attention) * attention.head_width;
  const Linear options{.bias = attention.bias, .split = Split::columns, .role = LinearRole::attention};

  Projections heads;
  // Packing projections that were separate would change the number of their adapters' weights.
  if (!context && (attention.packed || (tape.fused() && tape.request().lora_rank == 0))) {
    tape.unit(attention.prefix + "query, key and value");
    const Tensor all = linear(tape, x, query_width + 2 * key_width, options);
    const Tensor key = all.shaped(all.rows, share_of(tape, key_width));
    heads = {all.shaped(all.rows, share_of(tape, query_width)), key, key};
  } else {
    tape.unit(attention.prefix + "query");
    heads.query = linear(tape, x, query_width, options);
    const auto from_context = [&](const char* unit) {
      tape.unit(attention.prefix + unit);
      const Tensor source = context.value_or(x);
      return linear(tape, attention.copies_context ? copy(tape, source) : source, key_width, options);
    };
    heads.key = from_context("key");
    heads.value = from_context("value");
  }
  tape.unit(attention.prefix + "prepared query");
  heads.query = normalize(tape, heads.query, attention.head_norm, attention.head_width);
  tape.unit(attention.prefix + "prepared key");
  heads.key = normalize(tape, heads.key, attention.head_norm, attention.head_width);
  return heads;
}

Projections rotate(Tape& tape, const Attention& attention, Projections heads, bool self) {
  if (attention.rotary_bytes == 0) return heads;
  tape.unit(attention.prefix + "prepared query");
  heads.query = rotate(tape, heads.query, attention.rotary_bytes);
  tape.unit(attention.prefix + "prepared key");
  if (self) heads.key = rotate(tape, heads.key, attention.rotary_bytes);
  return heads;
}

Tensor fused_attention(Tape& tape, const Attention& attention, const Projections& heads, const Tensor& scores) {
  const auto [query, key, value] = autocast_heads(tape, heads);
  const Tensor y = tape.record({.kind = OpKind::attention,
                                .flops = 4 * scores.elements() * attention.head_width,
                                .activation_bytes = 2 * query.bytes() + key.bytes() + value.bytes(),
                                .rows = scores.rows,
                                .depth = scores.width,
                                .columns = attention.head_width,
                                .input_grad = fused_attention_backward,
                                .causal = attention.causal},
                               {query, key, value}, query);
  if (y.gradient) {
    for (const Tensor& tensor : {query, key, value, y}) tape.save(tensor);
    tape.save_extra(scores.rows * float_bytes);
  }
  return y;
}

Tensor attend(Tape& tape, const Attention& attention, const Projections& heads, bool self) {
  const double own_heads = share_of(tape, attention.heads);
  const Projections operands = autocast_heads(tape, heads);
  if (self && attention.over_space) {
    SpatialTraffic& spatial = tape.layer().spatial;
    ++spatial.attentions;
    spatial.heads = static_cast<int>(own_heads);
    spatial.query_bytes += operands.query.bytes();
    spatial.key_value_bytes += operands.key.bytes() + operands.value.bytes();
  }
  tape.unit(attention.prefix + "attention", true);
  const Tensor scores = operands.query.shaped(heads.query.rows * own_heads, heads.key.rows / attention.sequences);
  if (tape.request().attention == AttentionKernel::plain) return plain_attention(tape, attention, operands, scores);
  const Tensor y = fused_attention(tape, attention, operands, scores);
  // Diffusers gives the result the type of the queries, which autocast may have widened in their norm.
  const bool widens = tape.family() != Family::language_model && heads.query.element_bytes == float_bytes;
  return widens ? autocast_up(tape, y) : y;
}

Tensor project_output(Tape& tape, const Attention& attention, const Tensor& attended, double width) {
  tape.unit(attention.prefix + "output projection");
  return linear(tape, attended, width,
                {.bias = attention.output_bias, .split = Split::rows, .role = LinearRole::attention});
}

Tensor attention_module(Tape& tape, const Attention& attention, const Tensor& x, const std::optional<Tensor>& context) {
  const bool self = !context;
  const Projections heads = rotate(tape, attention, project(tape, attention, x, context), self);
  return project_output(tape, attention, attend(tape, attention, heads, self), x.width);
}

}  // namespace bubblesim::models
