#include "study/sweep/stored_result.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"
#include "study/result/fields.hpp"

namespace bubblesim::sweep {
namespace {

void collect_scalars(Json& object, const std::string& prefix, StoredResult& result) {
  for (auto& [key, value] : object.get_ref<Json::object_t&>()) {
    if (value.is_object()) {
      collect_scalars(value, prefix + key + '.', result);
    } else if (key.ends_with("_range")) {
      for (const int end : {0, 1})
        result.scalars.emplace_back(prefix + key + (end == 0 ? ".low" : ".high"),
                                    value.is_array() ? value.at(end) : value);
    } else {
      result.scalars.emplace_back(prefix + key, std::move(value));
    }
  }
}

/// Leaves `into` as it is if the field is missing or null.
template <class T>
void read_field(const Json& object, std::string_view key, T& into) {
  if (const auto field = object.find(key); field != object.end() && !field->is_null()) into = field->get<T>();
}

template <class T>
void read_field(const Json& object, std::string_view key, std::optional<T>& into) {
  if (const auto field = object.find(key); field != object.end() && !field->is_null()) into = field->get<T>();
}

std::string stored_cluster_name(const Json& settings) {
  Options options;
  for (const Option& option : cluster_options()) {
    if (const auto text = settings.find(settings_key(option.name)); text != settings.end())
      options.add(option.name, text->get<std::string>());
  }
  return cluster_name(read_request(options, cluster_groups()));
}

PlanShape stored_shape(const Json& fields) {
  const Json& settings = fields.at("settings");
  PlanShape shape;
  using S = PlanShape;
  for (const auto& [name, member] : std::initializer_list<Named<int S::*>>{{"pp", &S::pp},
                                                                           {"dp", &S::dp},
                                                                           {"tp", &S::tp},
                                                                           {"cp", &S::cp},
                                                                           {"ring", &S::ring},
                                                                           {"gpus", &S::gpus},
                                                                           {"microbatches", &S::microbatches},
                                                                           {"microbatch_size", &S::microbatch_size}})
    read_field(settings, name, shape.*member);
  for (const auto& [name, member] : std::initializer_list<Named<std::string S::*>>{
           {"layout", &S::layout}, {"recompute", &S::recompute}, {"sharding", &S::sharding}, {"skips", &S::skips}})
    read_field(settings, name, shape.*member);
  read_field(fields, "recomputed_blocks", shape.recomputed_blocks);
  return shape;
}

Outlay stored_outlay(const Json& fields) {
  Outlay outlay;
  read_field(fields, "gpus_in_use", outlay.gpus);
  read_field(fields, "gpus_in_cluster", outlay.cluster_gpus);
  read_field(fields, "gpus_paid_for", outlay.paid_gpus);
  read_field(fields, "price", outlay.price);
  read_field(fields, "meets_deadline", outlay.meets_deadline);
  for (const auto& [name, member] : outlay_estimates) {
    std::optional<double> value;
    std::array<double, 2> range{};
    read_field(fields, name, value);
    read_field(fields, std::string(name) + "_range", range);
    if (value) outlay.*member = Estimate{*value, range[0], range[1]};
  }
  return outlay;
}

void read_figures(const Json& fields, StoredResult& result) {
  using R = StoredResult;
  for (const auto& [name, figure] :
       std::initializer_list<Named<std::optional<double> R::*>>{{"samples_per_second", &R::samples_per_second},
                                                                {"iteration_seconds", &R::iteration_seconds},
                                                                {"bubble_fraction", &R::bubble_fraction},
                                                                {"exposed_communication_seconds", &R::exposed_seconds},
                                                                {"latency_seconds", &R::latency_seconds},
                                                                {"speedup", &R::speedup},
                                                                {"idle_fraction", &R::idle_fraction},
                                                                {"bytes", &R::bytes},
                                                                {"peak_memory_bytes", &R::peak_memory_bytes}})
    if (fields.value(name, Json()).is_number()) read_field(fields, name, result.*figure);
  for (const char* name : {"iteration_seconds_range", "latency_seconds_range"}) read_field(fields, name, result.range);
  read_field(fields, "tie_margin", result.tie_margin);
  read_field(fields, "approximate_steps", result.approximate_steps);
  read_field(fields, "approximate_spans", result.approximate_spans);
  result.tight = fields.value("memory_verdict", Json()) == "tight";
  result.outlay = stored_outlay(fields);
  if (const auto stored = fields.find("faster_network"); stored != fields.end()) {
    FasterNetwork& network = result.faster_network.emplace();
    read_field(*stored, "bytes_per_second", network.rate);
    read_field(*stored, "speedup", network.speedup);
    read_field(*stored, "break_even_price", network.break_even_price);
    read_field(*stored, "meets_deadline", network.meets_deadline);
  }
}

}  // namespace

StoredResult stored_result(const Row& row, const std::vector<Axis>& axes) {
  Json fields = Json::parse(row.figures);
  StoredResult result{.point = row.point,
                      .coordinates = point_coordinates(axes, row.point),
                      .status = row.status,
                      .searched = fields.contains("search"),
                      .shape = stored_shape(fields)};
  fields.erase("point");
  read_field(fields, "strategy", result.strategy);
  read_field(fields, "label", result.label);
  read_field(fields, "reason", result.reason);
  read_field(fields, "bottleneck", result.bottleneck);
  read_field(fields, "rerun", result.rerun);
  read_field(fields, "notes", result.notes);
  read_field(fields, "assumptions", result.assumptions);
  // An empty list is stored among the tables.
  if (row.tables.find(R"("runs_in":[])") != std::string::npos) result.runs_in.emplace();
  read_field(fields, "runs_in", result.runs_in);
  read_figures(fields, result);
  const Json& settings = fields.at("settings");
  read_field(settings, "steps", result.steps);
  read_field(settings, "guidance", result.guidance);
  read_field(settings, "platform", result.platform);
  if (settings.contains("gpu")) result.platform = stored_cluster_name(settings);
  collect_scalars(fields, "", result);
  return result;
}

Merit stored_merit(const StoredResult& result, Objective objective) {
  const double rate = result.samples_per_second.value_or(0);
  const double seconds = rate > 0 ? result.outlay.compared_seconds(rate) : result.latency_seconds.value_or(0);
  Merit merit = merit_of(result.status, seconds, result.outlay, result.tie_margin, objective);
  merit.approximate = result.approximate_steps > 0;
  return merit;
}

std::optional<double> stored_link_rate(const Row& row, const std::string& glob) {
  std::optional<double> lowest;
  for (const Json& link : Json::parse(row.tables).value("links", Json::array())) {
    const std::string id = Link{link.at("id")}.declared_id();
    const double rate = link.at("bytes_per_second");
    if (fnmatch(glob.c_str(), id.c_str(), 0) == 0) lowest = std::min(rate, lowest.value_or(rate));
  }
  return lowest;
}

}  // namespace bubblesim::sweep
