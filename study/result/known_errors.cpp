#include "study/result/known_errors.hpp"

#include "sim/core/presets.hpp"
#include "sim/core/units.hpp"
#include "sim/core/yaml.hpp"

namespace bubblesim::inline result {
namespace {

KnownErrors read_known_errors() {
  const Yaml root = Yaml::parse(std::string(preset_text("platforms", "errors", ".yaml").value()), "errors.yaml");
  const auto number = [&](const char* key) { return root.at(key).as(parse_number); };
  KnownErrors errors{.unseen_source = number("unseen_source"),
                     .calibrated = number("calibrated"),
                     .kernels = number("kernels"),
                     .comparison = number("comparison"),
                     .memory = number("memory")};
  for (const Yaml& stack : root.at("stacks").entries()) {
    for (const Yaml& kind : stack.entries()) errors.stacks[stack.place().key][kind.place().key] = kind.as(parse_number);
  }
  return errors;
}

}  // namespace

const KnownErrors& known_errors() {
  static const KnownErrors errors = read_known_errors();
  return errors;
}

}  // namespace bubblesim::inline result
