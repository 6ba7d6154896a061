#include "cli/inputs/platform_options.hpp"

#include <fmt/core.h>

#include <cctype>

#include "cli/frame/output.hpp"
#include "sim/core/units.hpp"
#include "sim/platform/profile_file.hpp"

namespace bubblesim {
namespace {

void doubt_if_bare(std::string_view text, const std::string& taken_as, const char* likely_unit) {
  if (std::isdigit(static_cast<unsigned char>(trim(text).back())) == 0) return;
  warn_once(fmt::format("{0} has no unit, so it means {1}; otherwise add one, as in {0}{2}", trim(text), taken_as,
                        likely_unit));
}

LinkOverride link_override_from(const Options::Value& value) {
  const std::string_view text = value.text;
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    throw InputError(value.place, fmt::format("{} is not GLOB=RATE; write it like 'nic*=100Gbps'", in_quotes(text)));
  }
  return {std::string(trim(text.substr(0, equals))), parse_link_rate(text.substr(equals + 1), value.place),
          value.place};
}

}  // namespace

double parse_link_rate(std::string_view text, const Place& place) {
  const double rate = parse_rate(text, place);
  if (rate < 1e4) doubt_if_bare(text, format_rate(rate), "Gb/s");
  return rate;
}

double parse_link_latency(std::string_view text, const Place& place) {
  const double seconds = parse_seconds(text, place);
  if (seconds >= 0.5) doubt_if_bare(text, format_seconds(seconds), "us");
  return seconds;
}

double parse_gpu_memory(std::string_view text, const Place& place) {
  const double bytes = parse_bytes(text, place);
  if (bytes < 1e6) doubt_if_bare(text, format_bytes(bytes), "GiB");
  return bytes;
}

Option link_option() {
  return {"link", "GLOB=RATE", "What if these links had this rate? Presets call their network links nic...", true};
}

OptionGroup platform_options() {
  return {
      "Platform",
      {{"platform", "NAME|FILE", "A preset ('bubblesim platform' lists them) or a SimGrid platform XML file"},
       link_option(),
       {"stack", "NAME|FILE", "The software that runs on the GPUs (default pytorch): " + join(stack_names(), ", ")}}};
}

Platform platform_from(const Options& options) {
  Platform platform = load_platform(options.required("platform"), options.place("platform"));
  for (const Options::Value& value : options.all("link")) platform.link_overrides.push_back(link_override_from(value));
  if (const auto stack = options.text("stack")) {
    for (GpuProfile& type : platform.types) {
      apply_stack(*stack, options.place("stack"), type);
      type.name += "+" + *stack;
    }
  }
  for (const std::string& note : platform.notes) warn_once(note);
  return platform;
}

}  // namespace bubblesim
