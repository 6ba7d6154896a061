#include "sim/models/parts/joint_block.hpp"

#include "sim/models/parts/heads.hpp"

namespace bubblesim::models {
namespace {

/// The shifts, scales and gates of each stream.
Streams stream_vectors(Tape& tape, const JointBlock& block, const Tensor& image, const Tensor& time, double image_count,
                       double text_count) {
  if (block.shared_vectors) return {time, time};
  if (time.rows == 1) {
    const Tensor both = modulation(tape, time, image_count + text_count, image.width);
    return {both, both};
  }
  Tensor vectors = modulation(tape, time, image_count, image.width);
  if (block.vectors_per_token && !tape.fused()) {
    // Three selections, of which only the gate is kept as it is.
    vectors = pointwise(tape, {vectors}, image, {.extra_bytes = 2 * image.bytes(), .kernels = 6});
  }
  return {vectors, modulation(tape, time.shaped(1, time.width), text_count, image.width)};
}

Projections rotate_joined(Tape& tape, const JointBlock& block, const Projections& heads) {
  return block.complex_rotation ? rotate_heads(tape, heads, Rotation::complex)
                                : rotate(tape, block.attention, heads, true);
}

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
  const Streams vectors =
      stream_vectors(tape, block, x.image, time, block.second_attention ? 6 : 3, block.ends_text ? 2 : 3);
  const Tensor normed = norm_unit(tape, x.image, Norm::layer_bare);
  const Tensor image_input = modulate(tape, normed, vectors.image);
  const Tensor text_input = modulate(tape, normalize(tape, x.text, Norm::layer_bare), vectors.text);

  const Projections image = project(tape, attention, image_input);
  const Projections text = project(tape, attention, text_input);
  const Tensor both = attend(tape, attention, rotate_joined(tape, block, join_heads(tape, image, text)), true);

  const auto add_share = [&](const Tensor& stream, const Tensor& query, const Tensor& gate) {
    return add_gated(tape, stream, project_output(tape, attention, both.shaped(query.rows, both.width), width), gate);
  };
  x.image = add_share(x.image, image.query, vectors.image);
  if (!block.ends_text) x.text = add_share(x.text, text.query, vectors.text);

  if (block.second_attention) {
    Attention second = attention;
    second.prefix = "second ";
    tape.unit("second norm");
    const Tensor branch = attention_module(tape, second, modulate(tape, normed, vectors.image));
    x.image = add_gated(tape, x.image, branch, vectors.image);
  }
  return x;
}

}  // namespace

Streams joint_block(Tape& tape, const std::string& path, const JointBlock& block, Streams x, const Tensor& time) {
  tape.cut({x.image, x.text}, Boundary::block, path, "attn");
  x = joint_attention(tape, block, x, time);

  tape.cut(block.ends_text ? std::vector{x.image} : std::vector{x.image, x.text}, Boundary::continuation, path, "ff");
  const Streams vectors = stream_vectors(tape, block, x.image, time, 3, block.ends_text ? 0 : 3);
  x.image = add_modulated_feed_forward(tape, block.feed_forward, x.image, Norm::layer_bare, vectors.image);
  if (block.ends_text) return x;
  x.text = add_modulated_feed_forward(tape, block.feed_forward, x.text, Norm::layer_bare, vectors.text);
  return x;
}

Streams single_block(Tape& tape, const std::string& path, const JointBlock& block, const Streams& streams,
                     const Tensor& time) {
  tape.cut({streams.image, streams.text}, Boundary::block, path);
  const Tensor x = concat_rows(tape, streams.text, streams.image);
  const Tensor vectors = modulation(tape, time, 3, x.width);
  Tensor normed = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);

  tape.unit("first projection");
  Tensor inner =
      linear(tape, normed, block.feed_forward.inner_width, {.split = Split::columns, .role = LinearRole::feed_forward});
  tape.unit("activation");
  inner = activate(tape, inner);
  // Code that splits a block over GPUs gathers its input once, for both branches.
  if (block.rejoins_streams && !tape.fused() && tape.tp() == 1) {
    tape.unit("norm");
    normed = copy(tape, normed);
  }
  const Projections heads = rotate_joined(tape, block, project(tape, block.attention, normed));
  const Tensor attended = attend(tape, block.attention, heads, true);
  tape.unit("activation");
  inner = concat_columns(tape, attended, inner);

  tape.unit("second projection");
  const Tensor y = add_gated(
      tape, x, linear(tape, inner, x.width, {.split = Split::rows, .role = LinearRole::feed_forward}), vectors);
  return {y.shaped(streams.image.rows, y.width), y.shaped(streams.text.rows, y.width)};
}

Tensor embed_step_and_pooled_text(Tape& tape, double pooled_width, double width) {
  const Tensor step = embed_step(tape, width);
  return add(tape, step, mlp(tape, tape.input(1, pooled_width), width, width));
}

}  // namespace bubblesim::models
