#include "cli/inputs/strategy_options.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/core/limits.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

/// Items between commas or pluses, with or without the brackets in which results show them.
std::vector<std::string> list_items(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return split(text, ",+");
}

std::vector<int> parse_cuts(std::string_view text, const Place& place) {
  std::vector<int> cuts;
  for (const std::string& item : list_items(text)) {
    const auto cut = static_cast<int>(parse_integer(item, 1, limits::layers, place));
    if (!cuts.empty() && cut <= cuts.back()) {
      throw InputError(
          place, fmt::format("{} does not come after {}; list each later stage's first layer in ascending order", cut,
                             cuts.back()));
    }
    cuts.push_back(cut);
  }
  return cuts;
}

std::vector<Idea> parse_ideas(std::string_view text, const Place& place) {
  std::vector<Idea> named;
  for (const std::string& item : list_items(text)) named.push_back(row_named(ideas, lower(item), "idea", place).value);
  std::sort(named.begin(), named.end());
  named.erase(std::unique(named.begin(), named.end()), named.end());
  return named;
}

Reserve parse_reserve(std::string_view text, const Place& place) {
  text = trim(text);
  if (!text.ends_with('%')) {
    const double bytes = parse_bytes(text, place);
    if (bytes > 0 && bytes < 1024) {
      throw InputError(
          place, fmt::format("{} would be bytes; write a share like '10%' or a size like '4GiB'", in_quotes(text)));
    }
    return {0, bytes};
  }
  const double percent = parse_number(text.substr(0, text.size() - 1), place);
  if (percent < 0 || percent >= 100)
    throw InputError(place, fmt::format("{} is out of range; use at least 0% and less than 100%", in_quotes(text)));
  return {percent / 100, 0};
}

std::optional<double> number_up_to(const Options& options, const std::string& name, double most) {
  const std::optional<double> number = options.get(name, parse_number);
  if (number && (*number < 0 || *number > most)) {
    throw InputError(options.place(name), fmt::format("{:g} is out of range; use 0 to {:g}", *number, most));
  }
  return number;
}

template <class Rows, class E>
Json name_or_null(const Rows& rows, const std::optional<E>& value) {
  return value ? Json(name_of(rows, *value)) : Json();
}

}  // namespace

OptionGroup strategy_options() {
  return {
      "Strategy",
      {{"partition", choices(partition_rules),
        "Cut by time (default), into equal numbers of blocks, or of a UNet's whole down and up blocks, or so that each "
        "skip joins two mirrored stages"},
       {"cuts", "I,J,...", "The first layer of each stage after the first; after a strategy's colon, write I+J"},
       {"chunks", "N", "Stages per GPU for interleaved (default 2)"},
       {"waves", "N", "Waves for hanayo (default 2)"},
       {"skips", choices(skip_routings),
        "A skip hops through the stages between (default), goes straight there, or hops even within a GPU"},
       {"transfers", choices(transfer_rules), "The sender computes on (default), waits for arrival, or both ends wait"},
       {"layout", choices(layouts), "Neighbouring GPUs are replicas of a stage (default), or stages of a replica"},
       {"recompute", choices(recompute_rules),
        "Activations to compute again (default none; adapipe and auto adapt to the memory)"},
       {"in-flight", "N", "At most N forward passes per GPU whose activations are still held"},
       {"sharding", choices(shardings),
        "What a pipeline's replicas divide among them, as in ZeRO 1 to 3 (default none)"},
       {"bucket", "BYTES", "Gradients are reduced in buckets of this size (default 25MiB)"},
       {"reserve", "N%|BYTES", "GPU memory that tensors may not use (default 10%)"},
       {"exportable", "", "Only plans that PyTorch's pipeline runtime can run"},
       {"lambda", "X", "The weight of communication in pulse's partitioner (default 1)"},
       {"ordering", choices(orderings), "pulse orders its work by real times (default), or in its paper's equal slots"},
       {"solver-nodes", "N", "The most nodes that pulse's schedule ILP explores (default 100; 0 for no ILP)"},
       {"effort", "X", "Scales the steps that searches for orders and for auto's plan take (default 1)"},
       {"without", "IDEA,...", "Ideas that auto leaves out: " + join(names_in(ideas), ", ")}}};
}

Settings strategy_settings(const Options& options) {
  Settings settings;
  settings.partition = options.choice("partition", partition_rules).value_or(settings.partition);
  settings.cuts = options.get("cuts", parse_cuts).value_or(settings.cuts);
  settings.chunks = options.integer("chunks", 1, limits::layers).value_or(settings.chunks);
  settings.waves = options.integer("waves", 1, limits::layers).value_or(settings.waves);
  settings.skips = options.choice("skips", skip_routings);
  settings.transfers = options.choice("transfers", transfer_rules).value_or(settings.transfers);
  settings.layout = options.choice("layout", layouts).value_or(settings.layout);
  settings.recompute = options.choice("recompute", recompute_rules);
  settings.in_flight = options.integer("in-flight", 1, static_cast<int>(limits::tasks));
  settings.sharding = options.choice("sharding", shardings);
  settings.bucket_bytes = options.get("bucket", parse_bytes).value_or(settings.bucket_bytes);
  settings.reserve = options.get("reserve", parse_reserve).value_or(settings.reserve);
  settings.exportable = options.enabled("exportable");
  settings.communication_weight = number_up_to(options, "lambda", 1e6).value_or(settings.communication_weight);
  settings.ordering = options.choice("ordering", orderings).value_or(settings.ordering);
  settings.solver_nodes = options.integer("solver-nodes", 0, 1'000'000).value_or(settings.solver_nodes);
  settings.effort = number_up_to(options, "effort", 1000).value_or(settings.effort);
  settings.without = options.get("without", parse_ideas).value_or(settings.without);
  return settings;
}

Json strategy_settings_json(const Settings& settings) {
  Json without = Json::array();
  for (Idea idea : settings.without) without.push_back(name_of(ideas, idea));
  return {{"partition", name_of(partition_rules, settings.partition)},
          {"cuts", settings.cuts.empty() ? Json() : Json(settings.cuts)},
          {"chunks", settings.chunks},
          {"waves", settings.waves},
          {"skips", name_or_null(skip_routings, settings.skips)},
          {"transfers", name_of(transfer_rules, settings.transfers)},
          {"layout", name_of(layouts, settings.layout)},
          {"recompute", name_or_null(recompute_rules, settings.recompute)},
          {"in_flight", settings.in_flight ? Json(*settings.in_flight) : Json()},
          {"sharding", name_or_null(shardings, settings.sharding)},
          {"bucket_bytes", json_number(settings.bucket_bytes)},
          {"reserve_fraction", settings.reserve.fraction},
          {"reserve_bytes", json_number(settings.reserve.bytes)},
          {"exportable", settings.exportable},
          {"lambda", json_number(settings.communication_weight)},
          {"ordering", name_of(orderings, settings.ordering)},
          {"solver_nodes", settings.solver_nodes},
          {"effort", json_number(settings.effort)},
          {"without", without}};
}

}  // namespace bubblesim
