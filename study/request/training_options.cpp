#include <fmt/core.h>

#include <limits>
#include <set>

#include "planners/strategies.hpp"
#include "sim/core/limits.hpp"
#include "study/request/declare.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::inline request {
namespace {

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
  std::set<Idea> named;
  for (const std::string& item : list_items(text)) named.insert(row_named(ideas, lowercase(item), "idea", place).value);
  return {named.begin(), named.end()};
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

ValueType<std::vector<Idea>> idea_list() {
  const auto name = [](Idea idea) { return name_of(ideas, idea); };
  return {"IDEA,...", parse_ideas, [name](const std::vector<Idea>& list) { return Json(transformed(list, name)); }};
}

ValueType<Offload> offload_list() {
  const auto parse = [](const std::string& text, const Place& place) {
    Offload offload;
    if (lowercase(std::string(trim(text))) == "none") return offload;
    for (const std::string& item : list_items(text))
      offload.*row_named(offloadable, lowercase(item), "value", place).value = true;
    return offload;
  };
  const auto show = [](const Offload& offload) {
    std::vector<std::string> names;
    for (const auto& [name, member] : offloadable) {
      if (offload.*member) names.emplace_back(name);
    }
    return Json(names.empty() ? "none" : join(names, ","));
  };
  return {join(names_in(offloadable), "|") + ",...", parse, show};
}

ValueType<Reserve> share_or_size() {
  return {"N%|BYTES", parse_reserve, [](const Reserve& reserve) {
            return Json{{"fraction", reserve.fraction}, {"bytes", json_number(reserve.bytes)}};
          }};
}

ValueType<double> size_in_bytes() {
  return {"BYTES", parse_bytes, [](double bytes) { return Json{{"bytes", json_number(bytes)}}; }};
}

ValueType<double> percentage() {
  const auto parse = [](const std::string& given, const Place& place) {
    const std::string_view text = trim(given);
    const bool marked = text.ends_with('%');
    const double percent = parse_number(text.substr(0, text.size() - (marked ? 1 : 0)), place);
    if (percent == 0 || (marked && percent > 0)) return percent / 100;
    throw InputError(place, fmt::format("{} is no percentage of 0 or more; write one like '15%'", in_quotes(text)));
  };
  return {"N%", parse, json_number};
}

ValueType<double> number_up_to(double most) {
  const auto parse = [most](const std::string& text, const Place& place) {
    const double number = parse_number(text, place);
    if (number >= 0 && number <= most) return number;
    throw InputError(place, fmt::format("{:g} is out of range; use 0 to {:g}", number, most));
  };
  return {"X", parse, json_number};
}

OptionGroup training_variant_options() { return variant_options("One of " + join(names_in(strategies()), ", ")); }

OptionGroup own_order_options() {
  return {"Your own order",
          {declare("schedule", &Request::schedule, input_file("FILE.csv"),
                   "Run this order and placement, in PyTorch's CSV"),
           declare("plan", &Request::plan, input_file("FILE"), "Run a plan that --save-plan wrote")}};
}

OptionGroup search_options() {
  OptionGroup group{
      "Search",
      {declare("top", &Request::top, whole_number(1, 100'000),
               fmt::format("Prove the N best, one per strategy and degrees (default 1; with --strategies {})",
                           default_ranks)),
       declare("auto-tries", &Request::auto_tries, whole_number(0, 1'000'000),
               "auto is slow, so unless named it plans only its N likeliest candidates (default 4, or more for a "
               "small model)"),
       declare("exhaustive", &Request::exhaustive, a_switch(),
               "Simulate the candidates that bounds would prune; the best plan is the same")}};
  std::ranges::copy(objective_options(), std::back_inserter(group.options));
  return group;
}

/// `run`'s options of these names, with the help that fits a search.
OptionGroup searched_degree_options() {
  OptionGroup group = degree_options();
  for (Option& option : group.options) {
    option.help = option.help.substr(0, option.help.find(" (default"));
    option.help += option.name == "global-batch" ? " (required)" : " (default: searched)";
  }
  return group;
}

OptionGroup searched_strategy_options() {
  OptionGroup group = strategy_options();
  for (Option& option : group.options) {
    if (option.name == "layout")
      option.help = "Neighbouring GPUs are replicas of a stage, or stages of a replica (default: searched)";
    if (option.name == "recompute") option.help = "Activations to compute again (default: searched)";
    if (option.name == "skips") option.help = "How a skip travels (default: relay and direct are searched)";
    if (option.name == "sharding")
      option.help = "What a pipeline's replicas divide among them (default: none and optimizer are searched)";
  }
  return group;
}

}  // namespace

std::vector<std::string> list_items(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return split(text, ",+");
}

ValueType<std::vector<int>> layer_cuts() {
  return {"I,J,...", parse_cuts, [](const std::vector<int>& cuts) { return cuts.empty() ? Json() : Json(cuts); }};
}

OptionGroup variant_options(std::string help) {
  return {"Strategies",
          {declare("strategy", &Request::strategies, any_text("NAME"), std::move(help)),
           declare("strategies", &Request::strategies, any_text("S,S:option=value,..."),
                   "Several; each :option=value overrides a flag for one of them")}};
}

const OptionGroup& degree_options() {
  static const ValueType<int> gpus = whole_number(1, limits::gpus);
  static const OptionGroup group{
      "Parallelism and batch",
      {declare("pp", &Degrees::pp, gpus, "GPUs per pipeline (default: what --dp leaves, or else up to 4)"),
       declare("dp", &Degrees::dp, gpus, "Replicas (default: as many as the platform holds)"),
       declare("tp", &Degrees::tp, gpus, "Tensor-parallel width (default 1)"),
       declare("cp", &Degrees::cp, gpus, "Context parallelism: GPUs that share a sample's tokens (default 1)"),
       declare("ring", &Degrees::ring, gpus, "Of those, how many form a ring; Ulysses takes the rest (default 1)"),
       declare("microbatch-size", &Degrees::microbatch_size, whole_number(1, limits::microbatch_size),
               "Samples per microbatch (default 1)"),
       declare("microbatches", &Degrees::microbatches, whole_number(1, limits::microbatches),
               "Microbatches per replica and iteration (default 4 × pp)"),
       declare("global-batch", &Degrees::global_batch, whole_number<std::int64_t>(1, std::numeric_limits<int>::max()),
               "Samples per iteration: dp × microbatches × microbatch size")}};
  return group;
}

const OptionGroup& strategy_options() {
  using S = Settings;
  static const OptionGroup group{
      "Strategy",
      {declare("partition", &S::partition, one_of(partition_rules),
               "Cut by time (default), into equal numbers of blocks, or of a UNet's whole down and up blocks, or so "
               "that each skip joins two mirrored stages"),
       declare("cuts", &S::cuts, layer_cuts(),
               "The first layer of each stage after the first; after a strategy's colon, write I+J"),
       declare("chunks", &S::chunks, whole_number(1, limits::layers), "Stages per GPU for interleaved (default 2)"),
       declare("waves", &S::waves, whole_number(1, limits::layers), "Waves for hanayo (default 2)"),
       declare("skips", &S::skips, one_of(skip_routings),
               "A skip hops through the stages between (default), goes straight there, or hops even within a GPU"),
       declare("transfers", &S::transfers, one_of(transfer_rules),
               "The sender computes on (default), waits for arrival, or both ends wait"),
       declare("layout", &S::layout, one_of(layouts),
               "Neighbouring GPUs are replicas of a stage (default), or stages of a replica"),
       declare("recompute", &S::recompute, one_of(recompute_rules),
               "Activations to compute again (default none; adapipe and auto adapt to the memory)"),
       declare("in-flight", &S::in_flight, whole_number(1, static_cast<int>(limits::tasks)),
               "At most N forward passes per GPU whose activations are still held"),
       declare("sharding", &S::sharding, one_of(shardings),
               "What a pipeline's replicas divide among them, as in ZeRO 1 to 3 (default none)"),
       declare("shard-group", &S::shard_group, whole_number(1, limits::gpus),
               "Shard among N neighbouring replicas, and replicate across such groups (default: all; hsdp: a node)"),
       declare("sharding-style", &S::sharding_style, one_of(sharding_styles),
               "Sharded gradients with the least traffic (default), as in DeepSpeed's ZeRO-2, or as in SHARD_GRAD_OP"),
       declare("bucket", &S::bucket_bytes, size_in_bytes(),
               "Gradients are reduced in buckets of this size (default 25MiB, or 2MB a rank for a sharded optimizer)"),
       declare("reserve", &S::reserve, share_or_size(), "GPU memory that tensors may not use (default 2%)"),
       declare("offload", &S::offload, offload_list(), "Keep these in host memory, and copy them over PCIe"),
       declare("swap-blocks", &S::swap_blocks, whole_number(0, limits::layers),
               "Keep the weights of N of each GPU's blocks in host memory, and fetch them for every pass"),
       declare("step-in-backward", &S::step_in_backward, a_switch(),
               "Apply and free each gradient as it appears; needs one GPU and one microbatch"),
       declare("exportable", &S::exportable, a_switch(), "Only plans that PyTorch's pipeline runtime can run"),
       declare("lambda", &S::communication_weight, number_up_to(1e6),
               "Cut as the papers of pulse and adapipe do, pulse with this weight of communication (its paper: 1; "
               "default: simulate several)"),
       declare("ordering", &S::ordering, one_of(orderings),
               "pulse orders its work by real times (default), or in its paper's equal slots"),
       declare("solver-nodes", &S::solver_nodes, whole_number(0, 1'000'000),
               "The most nodes that pulse's schedule ILP explores (default 100; 0 for no ILP)"),
       declare("effort", &S::effort, number_up_to(1000),
               "Scales the steps that searches for orders and for auto's plan take (default 1)"),
       declare("min-lead", &S::min_lead, percentage(),
               "auto keeps the best named pipeline unless its own plan is this much faster (default: 15% for a trace "
               "that states its runtime, else 0)"),
       declare("without", &S::without, idea_list(), "Ideas that auto leaves out: " + join(names_in(ideas), ", "))}};
  return group;
}

const std::vector<OptionGroup>& training_groups() {
  static const std::vector<OptionGroup> groups{workload_options(),         platform_options(), run_length_options(),
                                               training_variant_options(), degree_options(),   strategy_options(),
                                               own_order_options()};
  return groups;
}

const std::vector<OptionGroup>& tuning_groups() {
  static const std::vector<OptionGroup> groups{
      workload_options(), platform_options(),        run_length_options(),       training_variant_options(),
      search_options(),   searched_degree_options(), searched_strategy_options()};
  return groups;
}

const std::vector<OptionGroup>& sweep_run_groups() {
  static const std::vector<OptionGroup> groups = [] {
    std::vector<OptionGroup> all = training_groups();
    all.push_back(search_options());
    return all;
  }();
  return groups;
}

}  // namespace bubblesim::inline request
