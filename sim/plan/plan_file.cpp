#include "sim/plan/plan_file.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/schedule_csv.hpp"

namespace bubblesim::plan {
namespace {

/// Of the layers' names and parameters and the edges' ends. Sizes and times may change under a plan.
std::string workload_fingerprint(const Workload& workload) {
  std::string text;
  for (const Layer& layer : workload.layers) text += fmt::format("{}\n{:.0f}\n", layer.name, layer.parameters);
  for (const Edge& edge : workload.edges) {
    for (int to : edge.to) text += fmt::format("{}>{}\n", edge.from, to);
  }
  return fingerprint(text);
}

Json recompute_document(const Layer& layer, const Recompute& recompute) {
  if (recompute.whole) return "full";
  Json units = Json::array();
  for (int unit = 0; unit < std::ssize(layer.units); ++unit) {
    if (recompute.has(unit)) units.push_back(layer.units[unit].name);
  }
  return units;
}

Json stage_document(const Plan& plan, const Stage& stage, const Workload& workload) {
  const Layer& first = workload.layers[stage.first_layer];
  Json document{{"device", stage.device},
                {"first_layer", stage.first_layer},
                {"last_layer", stage.last_layer},
                {"first_layer_name", first.name},
                {"module", first.module}};
  for (int l = stage.first_layer; l <= stage.last_layer; ++l) {
    if (plan.recompute_of(l).any())
      document["recompute"][workload.layers[l].name] = recompute_document(workload.layers[l], plan.recompute[l]);
  }
  return document;
}

Recompute read_recompute(const Yaml& value, const Layer& layer) {
  if (!value.is_list()) {
    if (value.text() != "full" && value.text() != "none")
      value.fail("write full, none, or a list of the layer's units");
    return {.whole = value.text() == "full"};
  }
  Recompute recompute;
  for (const Yaml& name : value.list()) {
    recompute.units |=
        std::uint64_t{1} << (&row_named(layer.units, name.text(), "unit", name.place()) - layer.units.data());
  }
  return recompute;
}

void read_settings(const Yaml& top, Plan& plan) {
  const auto count = [&](const char* key, int most, int& into) {
    if (const auto value = top.find(key)) into = value->integer(1, most);
  };
  const auto choice = [&](const char* key, const auto& rows, auto& into) {
    if (const auto value = top.find(key)) into = row_named(rows, value->text(), "value", value->place()).value;
  };
  count("dp", limits::gpus, plan.dp);
  count("tp", limits::gpus, plan.tp);
  count("microbatch_size", limits::microbatch_size, plan.microbatch_size);
  plan.microbatches = top.at("microbatches").integer(1, limits::microbatches);
  choice("layout", layouts, plan.layout);
  choice("skips", skip_routings, plan.skips);
  choice("transfers", transfer_rules, plan.transfers);
  choice("sharding", shardings, plan.sharding);
  count("shard_group", limits::gpus, plan.shard_group);
  choice("sharding_style", sharding_styles, plan.sharding_style);
  count("cp", limits::gpus, plan.cp);
  count("ring", limits::gpus, plan.ring);
  if (const auto value = top.find("swap_blocks")) plan.swap_blocks = value->integer(0, limits::layers);
  if (const auto value = top.find("step_in_backward")) plan.step_in_backward = value->as(parse_boolean);
  if (const auto value = top.find("offload")) {
    for (const Yaml& item : value->one_or_list())
      plan.offload.*row_named(offloadable, item.text(), "value", item.place()).value = true;
  }
  if (const auto value = top.find("bucket_bytes")) plan.bucket_bytes = value->as(parse_bytes);
}

}  // namespace

Json plan_document(const Plan& plan, const Workload& workload, const PlanInputs& inputs) {
  Json document{
      {"format", 1},
      {"workload",
       {{"name", workload.name}, {"layers", workload.layer_count()}, {"fingerprint", workload_fingerprint(workload)}}},
      {"inputs", Json::object()},
      {"dp", plan.dp},
      {"tp", plan.tp},
      {"microbatch_size", plan.microbatch_size},
      {"microbatches", plan.microbatches},
      {"layout", name_of(layouts, plan.layout)},
      {"skips", name_of(skip_routings, plan.skips)},
      {"transfers", name_of(transfer_rules, plan.transfers)},
      {"sharding", name_of(shardings, plan.sharding)},
      {"bucket_bytes", json_number(plan.bucket_bytes)}};
  if (plan.shard_group > 0) document["shard_group"] = plan.shard_group;
  if (plan.sharding_style != ShardingStyle::ideal)
    document["sharding_style"] = name_of(sharding_styles, plan.sharding_style);
  if (plan.cp > 1) document["cp"] = plan.cp;
  if (plan.ring > 1) document["ring"] = plan.ring;
  for (const auto& [name, member] : offloadable) {
    if (plan.offload.*member) document["offload"].push_back(name);
  }
  if (plan.swap_blocks > 0) document["swap_blocks"] = plan.swap_blocks;
  if (plan.step_in_backward) document["step_in_backward"] = true;
  for (const auto& [name, values] : inputs)
    document["inputs"][name] = values.size() == 1 ? Json(values.front()) : Json(values);
  for (const Stage& stage : plan.stages) document["stages"].push_back(stage_document(plan, stage, workload));
  for (const std::vector<Action>& order : plan.orders) document["order"].push_back(order_text(order));
  return document;
}

PlanFile::PlanFile(const std::string& text, const std::string& file) : top_(Yaml::parse(text, file)) {
  top_.format(1);
  top_.allow_keys({"format",           "workload",     "inputs", "dp",        "tp",          "microbatch_size",
                   "microbatches",     "layout",       "skips",  "transfers", "sharding",    "shard_group",
                   "sharding_style",   "bucket_bytes", "cp",     "ring",      "offload",     "swap_blocks",
                   "step_in_backward", "stages",       "order",  "streams",   "finish_order"});
  if (const auto inputs = top_.find("inputs")) {
    for (const Yaml& input : inputs->entries()) {
      for (const Yaml& value : input.one_or_list()) inputs_[input.place().key].push_back(value.text());
    }
  }
  read_settings(top_, outline_);

  const std::vector<Yaml> rows = top_.at("order").list();
  if (rows.empty() || rows.size() > limits::gpus)
    top_.at("order").fail(fmt::format("give a row per device, from 1 to {}", limits::gpus));
  for (const Yaml& row : rows) outline_.orders.push_back(parse_order(row.text(), row.place()));
  for (const Yaml& stage : top_.at("stages").list()) {
    stage.allow_keys({"device", "first_layer", "last_layer", "first_layer_name", "module", "recompute"});
    const Yaml written_first = stage.at("first_layer");
    const int first = outline_.stages.empty() ? 0 : outline_.stages.back().last_layer + 1;
    if (written_first.integer(0, limits::layers) != first)
      written_first.fail(fmt::format("stages must follow each other without a gap; write {}", first));
    outline_.stages.push_back({first, stage.at("last_layer").integer(first, limits::layers),
                               stage.at("device").integer(0, outline_.pp() - 1)});
  }
  if (outline_.stages.empty()) top_.at("stages").fail("give at least one stage");
  if (const auto fault = check_orders(outline_))
    (fault->device < 0 ? top_.at("order") : rows[fault->device]).fail(fault->message);
}

Plan PlanFile::plan_for(const Workload& workload) const {
  if (const auto made_for = top_.find("workload")) {
    made_for->allow_keys({"name", "layers", "fingerprint"});
    const auto name = made_for->find("name");
    if (const auto stored = made_for->find("fingerprint"); stored && stored->text() != workload_fingerprint(workload)) {
      made_for->fail(
          fmt::format("the plan was made for another workload{}, whose layers differ from those of {}; give that one, "
                      "plan again, or delete the fingerprint",
                      name ? " (" + name->text() + ")" : "", workload.name));
    }
  }
  Plan plan = outline_;
  const std::vector<Yaml> stages = top_.at("stages").list();
  if (plan.stages.back().last_layer != workload.layer_count() - 1) {
    stages.back()
        .at("last_layer")
        .fail(fmt::format("the last stage must end with the workload's last layer; write {}",
                          workload.layer_count() - 1));
  }
  std::map<std::string_view, int> layers;
  for (int l = 0; l < workload.layer_count(); ++l) layers[workload.layers[l].name] = l;
  for (const Yaml& stage : stages) {
    const auto recompute = stage.find("recompute");
    if (!recompute) continue;
    plan.recompute.resize(workload.layers.size());
    for (const Yaml& entry : recompute->entries()) {
      const auto layer = layers.find(entry.place().key);
      if (layer == layers.end()) entry.fail(unknown_name("layer", entry.place().key, names_in(workload.layers)));
      plan.recompute[layer->second] = read_recompute(entry, workload.layers[layer->second]);
    }
  }
  return plan;
}

}  // namespace bubblesim::plan
