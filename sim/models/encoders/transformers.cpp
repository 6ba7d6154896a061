#include "sim/models/encoders/transformers.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "sim/models/encoders/forward_pass.hpp"

namespace bubblesim::models {
namespace {

constexpr double t5_position_buckets = 32;
constexpr double bert_token_types = 2;
/// Kernels of what transformers writes out in Python.
constexpr int rms_norm_kernels = 8, rotation_kernels = 5, gelu_formula_kernels = 8;

class TransformerRun {
 public:
  TransformerRun(ForwardPass& pass, const TransformerShape& shape)
      : pass_(pass),
        shape_(shape),
        t5_(is(Design::t5) || is(Design::umt5)),
        classic_(is(Design::clip_text) || is(Design::clip_vision) || is(Design::bert)),
        language_model_(!t5_ && !classic_) {}

  void run(const Extent& tokens) {
    const Live embedded = embed(tokens);
    Live x = embedded;
    // T5 adds a learned bias to the scores: that of the first layer, or in UMT5 each layer's own.
    const Live bias = t5_ ? pass_.copy({shape_.heads, 1, tokens.width, tokens.width}) : Live{};
    if (t5_) pass_.add_weights(t5_position_buckets * shape_.heads * (is(Design::umt5) ? shape_.layers : 1));
    for (int i = 0; i < shape_.layers; ++i) {
      // Pipelines ask a language model for the state after every layer.
      if (language_model_) kept_.push_back(x);
      x = add_branch(attention(norm(x)));
      x = add_branch(feed_forward(norm(x)));
    }
    // BERT has its one norm outside the layers before them; a vision model has one at each end.
    x = norm(x);
    if (is(Design::clip_vision)) x = norm(x);
    if (shape_.projection > 0) pass_.linear({shape_.width}, shape_.projection, is(Design::bert));
    if (shape_.head != Head::none) pass_.linear(x, shape_.vocabulary, false);
    if (shape_.head == Head::tied) pass_.add_weights(-shape_.vocabulary * shape_.width);
    pass_.add_weights(shape_.idle_parameters);
  }

 private:
  using Design = TransformerShape::Design;
  using Head = TransformerShape::Head;

  bool is(Design design) const { return shape_.design == design; }

  Live embed(const Extent& tokens) {
    if (is(Design::clip_vision)) {
      // One token is a learned vector, and the others are patches.
      const Extent patches{shape_.vocabulary, tokens.frames, 1, tokens.width - 1};
      pass_.product(OpKind::convolution, patches, patches.with_channels(shape_.width), patches.channels, false);
      pass_.add_weights(shape_.width);
    } else {
      pass_.add_weights(shape_.vocabulary * shape_.width);
    }
    pass_.add_weights((shape_.positions + (is(Design::bert) ? bert_token_types : 0)) * shape_.width);
    return pass_.written_out(tokens, classic_ ? 3 : 1);
  }

  Live norm(const Extent& x, double width = 0) {
    pass_.add_weights((classic_ ? 2 : 1) * (width > 0 ? width : x.channels));
    return pass_.written_out(x, classic_ ? 1 : rms_norm_kernels);
  }

  Live add_branch(Live branch) {
    if (is(Design::gemma2)) branch = norm(branch);
    return pass_.combine(branch);
  }

  Live attention(const Live& x) {
    const bool bias = classic_ || is(Design::qwen2);
    Live query = pass_.linear(x, shape_.heads * shape_.head_width, bias);
    Live key = pass_.linear(x, shape_.key_value_heads * shape_.head_width, bias);
    const Live value = pass_.linear(x, key.channels, bias);
    if (language_model_) {
      for (Live* heads : {&query, &key}) {
        if (is(Design::qwen3)) *heads = norm(*heads, shape_.head_width);
        *heads = pass_.written_out(*heads, rotation_kernels);
      }
      kept_.insert(kept_.end(), {pass_.copy(key), pass_.copy(value)});  // Its cache.
    }
    const Live attended = pass_.attend(query, x.width, shape_.head_width);
    return pass_.linear(attended, shape_.width, classic_);
  }

  Live feed_forward(const Live& x) {
    Live inner = pass_.linear(x, shape_.inner_width, classic_);
    if (t5_) pass_.hold(inner.with_frames(3));  // The terms of the formula.
    inner = pass_.written_out(inner, t5_ ? gelu_formula_kernels : 1);
    if (!classic_) inner = pass_.combine(pass_.linear(x, shape_.inner_width, false));
    return pass_.linear(inner, shape_.width, classic_);
  }

  ForwardPass& pass_;
  const TransformerShape& shape_;
  bool t5_;
  bool classic_;  ///< With biases, layer norms, learned positions and no gate.
  bool language_model_;
  std::vector<Live> kept_;
};

}  // namespace

Encoder transformer_encoder(const TransformerShape& shape, double tokens, double element_bytes) {
  const bool windowed = shape.positions > 0 && tokens > shape.positions;
  ForwardPass pass(element_bytes);
  TransformerRun(pass, shape)
      .run({.channels = shape.width,
            .frames = windowed ? std::ceil(tokens / shape.positions) : 1,
            .width = windowed ? shape.positions : tokens});
  const bool sees = shape.design == TransformerShape::Design::clip_vision;
  return pass.encoder(std::string(shape.name), sees ? Encoder::Job::encodes_pixels : Encoder::Job::encodes_text);
}

}  // namespace bubblesim::models
