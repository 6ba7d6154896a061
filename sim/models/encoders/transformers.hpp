#pragma once

#include <cstdint>
#include <string_view>

#include "sim/workload/workload.hpp"

/// The transformers that encode a prompt or an input image, as the classes that diffusers' pipelines load.
namespace bubblesim::models {

struct TransformerShape {
  enum class Design : std::uint8_t { clip_text, clip_vision, bert, t5, umt5, llama, qwen2, qwen3, gemma2 };
  /// A language model's head, which runs on every token although no pipeline reads its logits.
  enum class Head : std::uint8_t { none, own, tied };

  std::string_view name;
  Design design = Design::clip_text;
  int layers = 0;
  double width = 0, inner_width = 0;
  double heads = 0, key_value_heads = 0, head_width = 0;
  double vocabulary = 0;  ///< For images, the numbers in one patch.
  double positions = 0;   ///< Learned ones. A longer prompt is encoded in several windows.
  double projection = 0;  ///< The width of the pooled output; 0 if it is not projected.
  Head head = Head::none;
  double idle_parameters = 0;  ///< A vision tower that is loaded, and that a prompt does not pass through.
};

namespace shapes {

using Design = TransformerShape::Design;
using Head = TransformerShape::Head;

// clang-format off
constexpr TransformerShape
    clip_l          {"CLIP ViT-L text",        Design::clip_text,   12,  768,  3072, 12, 12,  64,  49408,  77},
    clip_l_projected{"CLIP ViT-L text",        Design::clip_text,   12,  768,  3072, 12, 12,  64,  49408,  77,  768},
    clip_h          {"OpenCLIP ViT-H text",    Design::clip_text,   23, 1024,  4096, 16, 16,  64,  49408,  77},
    clip_g          {"OpenCLIP ViT-bigG text", Design::clip_text,   32, 1280,  5120, 20, 20,  64,  49408,  77, 1280},
    clip_h_vision   {"OpenCLIP ViT-H vision",  Design::clip_vision, 32, 1280,  5120, 16, 16,  80,    588, 257, 1024},
    hunyuan_bert    {"BERT",                   Design::bert,        24, 1024,  4096, 16, 16,  64,  47020, 512, 1024},
    t5_xxl          {"T5-XXL",                 Design::t5,          24, 4096, 10240, 64, 64,  64,  32128},
    mt5_xl          {"mT5-XL",                 Design::t5,          24, 2048,  5120, 32, 32,  64, 250112},
    umt5_xxl        {"UMT5-XXL",               Design::umt5,        24, 4096, 10240, 64, 64,  64, 256384},
    gemma2_2b       {"Gemma 2 2B",             Design::gemma2,      26, 2304,  9216,  8,  4, 256, 256000},
    llava_llama3    {"Llama 3 8B",             Design::llama,       32, 4096, 14336, 32,  8, 128, 128320},
    qwen3_4b        {"Qwen3 4B",               Design::qwen3,       36, 2560,  9728, 32,  8, 128, 151936, 0, 0, Head::tied},
    qwen3_8b        {"Qwen3 8B",               Design::qwen3,       36, 4096, 12288, 32,  8, 128, 151936, 0, 0, Head::own},
    qwen25_vl       {"Qwen2.5-VL 7B",          Design::qwen2,       28, 3584, 18944, 28,  4, 128, 152064, 0, 0, Head::own,
                     676'550'144},
    mistral_small   {"Mistral Small 3 24B",    Design::llama,       40, 5120, 32768, 32,  8, 128, 131072, 0, 0, Head::own,
                     438'958'080};
// clang-format on

}  // namespace shapes

/// The model with one run on `tokens` tokens.
Encoder transformer_encoder(const TransformerShape& shape, double tokens, double element_bytes);

}  // namespace bubblesim::models
