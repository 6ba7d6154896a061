#include "sim/models/config_tags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "sim/core/text.hpp"

namespace bubblesim::models {
namespace {

constexpr std::string_view tagging_tools[] = {
    "unsloth", "axolotl",    "llamafactory", "llama_factory", "mergekit",   "trl",        "transformers", "diffusers",
    "optimum", "accelerate", "simpletuner",  "kohya",         "onetrainer", "modelscope", "wandb",        "mlflow"};
constexpr std::string_view provenance_keys[] = {
    "author",     "license",      "description",  "comment",     "notes",        "tags",
    "base_model", "name_or_path", "model_name",   "model_id",    "revision",     "commit_hash",
    "created_at", "created_by",   "converted_by", "exported_by", "generated_by", "trained_by"};
constexpr std::string_view ignored_tag_ending = " is taken for a tool's tag, and ignored.";

/// "2025.1.1" or "v0.4.0rc1". A lone number or "2.1" may well choose a variant of the model.
bool is_release_number(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::count(text, '.') >= 2;
}

}  // namespace

bool is_tool_tag(std::string_view key, std::string_view value) {
  const auto names_tool = [&](std::string_view tool) {
    return key.starts_with(tool) && (key.size() == tool.size() || key[tool.size()] == '_' || key[tool.size()] == '.');
  };
  return std::ranges::any_of(tagging_tools, names_tool) || std::ranges::count(provenance_keys, key) > 0 ||
         (key.ends_with("_version") && is_release_number(value));
}

std::string ignored_tag_sentence(std::string_view key) {
  return fmt::format("The config's key {}{}", in_quotes(key), ignored_tag_ending);
}

bool is_ignored_tag_sentence(std::string_view sentence) { return sentence.ends_with(ignored_tag_ending); }

}  // namespace bubblesim::models
