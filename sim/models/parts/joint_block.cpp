#include "sim/models/parts/joint_block.hpp"

namespace bubblesim::models {
namespace {

Projections join_heads(Tape& tape, const Projections& image, const Projections& text) {
  Projections both;
  tape.unit("prepared query");
  both.query = concat_rows(tape, image.query, text.query);
  tape.unit("prepared key");
  both.key = concat_rows(tape, image.key, text.key);
  tape.unit("value");
  both.value = concat_rows(tape, image.value, text.value);
  return both;
}

Streams joint_attention(Tape& tape, const JointBlock& block, Streams x, const Tensor& time) {
  const Attention& attention = block.attention;
  const double width = x.image.width;
  const Tensor vectors = modulation(tape, time, (block.second_attention ? 6 : 3) + (block.ends_text ? 2 : 3), width);
  const Tensor normed = norm_unit(tape, x.image, Norm::layer_bare);
  const Tensor image_input = modulate(tape, normed, vectors);
  const Tensor text_input = modulate(tape, normalize(tape, x.text, Norm::layer_bare), vectors);

  const Projections image = project(tape, attention, image_input);
  const Projections text = project(tape, attention, text_input);
  const Tensor both = attend(tape, attention, rotate(tape, attention, join_heads(tape, image, text), true), true);

  const auto add_share = [&](const Tensor& stream, const Tensor& query) {
    return add_gated(tape, stream, project_output(tape, attention, both.shaped(query.rows, both.width), width),
                     vectors);
  };
  x.image = add_share(x.image, image.query);
  if (!block.ends_text) x.text = add_share(x.text, text.query);

  if (block.second_attention) {
    Attention second = attention;
    second.prefix = "second ";
    tape.unit("second norm");
    const Tensor branch = attention_module(tape, second, modulate(tape, normed, vectors));
    x.image = add_gated(tape, x.image, branch, vectors);
  }
  return x;
}

}  // namespace

Streams joint_block(Tape& tape, const std::string& path, const JointBlock& block, Streams x, const Tensor& time) {
  tape.cut({x.image, x.text}, Boundary::block, path, "attn");
  x = joint_attention(tape, block, x, time);

  tape.cut(block.ends_text ? std::vector{x.image} : std::vector{x.image, x.text}, Boundary::continuation, path, "ff");
  const Tensor vectors = modulation(tape, time, block.ends_text ? 3 : 6, x.image.width);
  const auto add_feed_forward = [&](const Tensor& stream) {
    return add_modulated_feed_forward(tape, {.inner_width = 4 * stream.width}, stream, Norm::layer_bare, vectors);
  };
  x.image = add_feed_forward(x.image);
  if (!block.ends_text) x.text = add_feed_forward(x.text);
  return x;
}

Tensor embed_step_and_pooled_text(Tape& tape, double pooled_width, double width) {
  const Tensor step = embed_step(tape, width);
  return add(tape, step, mlp(tape, tape.input(1, pooled_width), width, width));
}

}  // namespace bubblesim::models
