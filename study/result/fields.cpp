#include "study/result/fields.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "study/result/field_values.hpp"

namespace bubblesim::inline result {
namespace {

/// What a field is in a result that was not simulated.
enum class Unsimulated : std::uint8_t { same, null, empty_list, absent };

/// The results that have a field.
struct Scope {
  const char* words;
  bool (*holds)(const Result&);
};

struct ResultField {
  const char* name;
  Scope scope;
  Unsimulated otherwise;
  const char* type;  ///< `range`, or as Python names it.
  const char* meaning;
  std::function<Json(const Result&)> value;
};

auto value_of(std::optional<Estimate> Outlay::*figure) {
  return [figure](const Result& r) { return r.outlay.*figure ? Json((r.outlay.*figure)->value) : Json(); };
}

auto range_of(std::optional<Estimate> Outlay::*figure) {
  return [figure](const Result& r) {
    const std::optional<Estimate>& estimate = r.outlay.*figure;
    return estimate ? Json::array({estimate->low, estimate->high}) : Json();
  };
}

std::vector<ResultField> declared_fields() {
  using R = const Result&;
  using enum Unsimulated;
  const Scope all{"Every result", [](R) { return true; }};
  const Scope training{"Training", [](R r) { return !r.is_inference; }};
  const Scope inference{"Inference", [](R r) { return r.is_inference; }};
  const Scope switched{"The switch of hybrid-cfg", [](R r) { return r.inference.switch_points.has_value(); }};
  const Scope paper{"The estimates of pulse", [](R r) { return r.training.paper.has_value(); }};
  const Scope tuned{"A tuned plan", [](R r) { return r.rerun.has_value(); }};
  const Scope ranked{"The ranking of tune", [](R r) { return r.rank.has_value(); }};
  const Scope searched{"A tuned row of a sweep", [](R r) { return r.search.has_value(); }};
  const Scope timed{"With a deadline", [](R r) { return r.request.deadline.has_value(); }};
  const Scope networked{"The best plan, with a faster network", [](R r) { return r.faster_network.has_value(); }};
  return {
      {"strategy", all, same, "str", "The strategy's name, or `plan` or `schedule` for a file of your own",
       [](R r) { return r.request.variant.strategy; }},
      {"label", all, same, "str",
       "The name with its overrides or a search's choices, as `--strategies` takes it; for a file, its path",
       &Result::label},
      {"settings", all, same, "dict",
       "The options of the workload, the platform and the run's length as given, and every other option as resolved, "
       "with `_` for `-`. One that does not concern the strategy is null.",
       settings_json},
      {"status", all, same, "str",
       "`ok`; `out_of_memory`, which is still simulated; or `infeasible`, which has no figures. A sweep's row may be "
       "`failed`.",
       [](R r) { return name_of(statuses, r.status); }},
      {"reason", all, same, "str", "Why the status is not `ok`, and otherwise empty", &Result::reason},
      {"iteration_seconds", training, null, "float", "The time of one optimizer step over the global batch",
       [](R r) { return r.metrics().seconds; }},
      {"iteration_seconds_range", training, null, "range",
       "Its likely range, `[low, high]`, which is meant to hold four real runs of five", range_json},
      {"samples_per_second", training, null, "float", "The global batch over that time",
       [](R r) { return r.training.samples_per_second; }},
      {"latency_seconds", inference, null, "float", "The time from the start until every image is done",
       [](R r) { return r.metrics().seconds; }},
      {"latency_seconds_range", inference, null, "range",
       "Its likely range, `[low, high]`, which is meant to hold four real runs of five", range_json},
      {"tie_margin", all, null, "float", "The share by which this result must lead another for that to count as a win",
       &Result::tie_margin},
      {"gpus_in_use", all, null, "int", "The GPUs that the plan uses", [](R r) { return r.outlay.gpus; }},
      {"gpus_in_cluster", all, null, "int", "All GPUs of the cluster", [](R r) { return r.outlay.cluster_gpus; }},
      {"gpus_paid_for", all, null, "int", "Those in use, or with `--charge all` those of the cluster",
       [](R r) { return r.outlay.paid_gpus; }},
      {"price", all, null, "float", "The mean price of an hour of one of them; null without a price",
       [](R r) { return or_null(r.outlay.price); }},
      {"mfu", all, null, "float",
       "Model FLOPs utilisation: the model's FLOPs, without recomputation, over what the GPUs in use could do at their "
       "dense 16-bit peak. It is null for a trace that gives times without FLOPs.",
       value_of(&Outlay::mfu)},
      {"mfu_range", all, null, "range", "Its likely range", range_of(&Outlay::mfu)},
      {"days", all, null, "float", "The length of the whole run; null without `--samples`", value_of(&Outlay::days)},
      {"days_range", all, null, "range", "Its likely range", range_of(&Outlay::days)},
      {"cost", all, null, "float", "The cost of the whole run; null without `--samples` or a price",
       value_of(&Outlay::cost)},
      {"cost_range", all, null, "range", "Its likely range", range_of(&Outlay::cost)},
      {"cost_per_million_samples", all, null, "float", "The cost of a million samples or images; null without a price",
       value_of(&Outlay::cost_per_million_samples)},
      {"cost_per_million_samples_range", all, null, "range", "Its likely range",
       range_of(&Outlay::cost_per_million_samples)},
      {"cost_per_image", all, null, "float", "The cost of one image; null without a price, and in training",
       value_of(&Outlay::cost_per_image)},
      {"cost_per_image_range", all, null, "range", "Its likely range", range_of(&Outlay::cost_per_image)},
      {"meets_deadline", timed, null, "bool", "Whether `days` is within the deadline",
       [](R r) { return or_null(r.outlay.meets_deadline); }},
      {"faster_network", networked, absent, "dict",
       "The NICs' rate in `bytes_per_second`, the `speedup` of the best plan at that rate, the `break_even_price` "
       "of a GPU-hour at which the run would cost the same, and whether it then `meets_deadline`",
       faster_network_json},
      {"speedup", inference, null, "float",
       "The latency of `single` for one image with the same options, over this latency",
       [](R r) { return r.inference.speedup; }},
      {"images_per_second", inference, null, "float", "`--images` over the latency",
       [](R r) { return r.inference.images_per_second; }},
      {"bytes", inference, null, "float", "All that GPUs send for one image",
       [](R r) { return json_number(r.inference.bytes_per_image); }},
      {"idle_fraction", inference, null, "float",
       "The share of the latency in which a GPU does not compute, as a mean over those in use. Work that GPUs "
       "duplicate counts as computing.",
       [](R r) { return r.inference.idle_fraction; }},
      {"approximate_steps", inference, null, "int",
       "How many steps use a tensor of an earlier step or leave out the unconditional pass, and so change the image",
       [](R r) { return step_count(r.inference.approximate_steps); }},
      {"approximate_spans", inference, empty_list, "list",
       "Which steps those are: `[first, last]` for each run of them, counted from 0",
       [](R r) { return r.inference.approximate_steps; }},
      {"compute_seconds", all, null, "float",
       "The time spent computing, with recomputation and the optimizer, as a mean over the GPUs in use",
       [](R r) { return r.metrics().compute_seconds; }},
      {"bubble_seconds", all, null, "float", "Their mean idle time on a network without latency or limit",
       [](R r) { return r.metrics().bubble_seconds; }},
      {"bubble_fraction", training, null, "float", "The bubble's share of the iteration",
       [](R r) { return r.metrics().bubble_seconds / r.metrics().seconds; }},
      {"exposed_communication_seconds", all, null, "float",
       "The waiting that the real links add: the whole time less compute and bubble",
       [](R r) { return r.metrics().exposed_seconds; }},
      {"pipeline_bytes_per_sample", training, null, "dict",
       "The bytes of forward and backward messages between stages, as `main`, `skip`, `conditioning` and `total`. "
       "Every hop and every tensor-parallel rank counts.",
       traffic_json},
      {"collective_bytes", training, null, "float", "What all GPUs send in collectives in one iteration",
       [](R r) { return json_number(r.metrics().collective_bytes); }},
      {"cut_bytes", inference, absent, "float",
       "What the parts of a cut model give to later parts in one pass of one sample, or under `inner-outer` all that "
       "they broadcast but the prediction; 0 if the model is not cut",
       [](R r) { return json_number(r.inference.cut_bytes); }},
      {"tau1", switched, absent, "int", "The last step of the first phase",
       [](R r) { return r.inference.switch_points->tau1; }},
      {"tau2", switched, absent, "int", "The last step that is split",
       [](R r) { return r.inference.switch_points->tau2; }},
      {"tau1_from", switched, absent, "str",
       "What set `tau1`: `curve`, `cap` if the curve did not flatten in time, or `cap, no curve`",
       [](R r) { return name_of(inference::planning::switch_causes, r.inference.switch_points->cause); }},
      {"notes", inference, empty_list, "list", "Remarks on how the strategy was planned", &Result::notes},
      {"inter_node_bytes", all, null, "float",
       "What is sent between nodes, of any kind, in one iteration or for all images",
       [](R r) { return json_number(r.metrics().inter_node_bytes); }},
      {"peak_memory_bytes", all, null, "float", "The highest peak of any GPU, without the reserve",
       [](R r) { return json_number(r.metrics().peak_memory_bytes); }},
      {"memory_verdict", all, null, "str",
       "`fits` or `out_of_memory`; or `tight` if the peak is within its own error of the usable memory, on either side",
       [](R r) { return r.tight  ? "tight"
                        : r.ok() ? "fits"
                                 : "out_of_memory"; }},
      {"host_memory_bytes", all, null, "float", "The most that any node offloads to host memory",
       [](R r) { return json_number(r.metrics().host_memory_bytes); }},
      {"host_copy_bytes", all, null, "float", "What all GPUs copy to and from host memory",
       [](R r) { return json_number(r.metrics().host_copy_bytes); }},
      {"gpu_profiles", all, absent, "list", "The GPU profiles behind the times; `generic` for a host that names none",
       [](R r) { return profiles_in_use(*r.detail); }},
      {"bottleneck", all, absent, "str",
       "A sentence that names the largest part of the critical path, and the next if it is at least 5%",
       [](R r) { return r.bottleneck.sentence; }},
      {"bottleneck_cause", all, absent, "str", "The key of that part in `critical_path`",
       [](R r) { return name_of(metrics::causes, r.bottleneck.cause); }},
      {"critical_path", all, absent, "dict",
       "The share of each part of the critical path, which is the chain of tasks that spans the whole time. `compute` "
       "is computing, up to what the busiest GPU must do anyway, and `warm_up` is the rest of it, as in filling and "
       "draining a pipeline. `transfers` are messages, with their latency and queueing. `gradient_reduction`, "
       "`weight_gather` and `tensor_parallel` are collectives, of which the last includes context parallelism's. "
       "`host_copies` go to and from host memory.",
       critical_path_json},
      {"assumptions", all, empty_list, "list", "Sentences on what was left out or guessed and could change the answer",
       &Result::assumptions},
      {"runs_in", all, empty_list, "list", "The software that can run this plan as simulated, which may be none",
       &Result::runs_in},
      {"collectives", all, absent, "str", "`nccl` or `ring`, as `--collectives` chose",
       [](R r) { return name_of(collective_models, r.detail->platform().collectives); }},
      {"collective_algorithms", all, absent, "dict",
       "For each of `all_reduce`, `reduce_scatter`, `all_gather`, `all_to_all` and `send_receive` (a step of ring "
       "attention) that ran, its algorithms, with the one that carried the most bytes first",
       algorithms_json},
      {"links", all, empty_list, "list",
       "Each link that carried bytes: its `id`, the `bytes`, `busy_seconds` with at least one flow, and its rate in "
       "`bytes_per_second`. The directions of a full-duplex link are listed apart, with `_UP` and `_DOWN`.",
       links_json},
      {"devices", all, empty_list, "list",
       "Each GPU in use: its `host`, `device` (its position in the pipeline or in an image's group), `replica` (or "
       "image), `busy_seconds`, `peak_memory_bytes`, `usable_memory_bytes`, and `memory_at_peak` by use. In inference, "
       "`stale_bytes` is the part of the activations that holds stale keys, values and borders.",
       devices_json},
      {"stages", all, empty_list, "list",
       "Each stage, or part of the model: `first_layer` and `last_layer` (indexes, inclusive), `first_layer_name`, and "
       "`device`, which is the first if it has several",
       stages_json},
      {"lower_bound_seconds", training, absent, "float",
       "No plan at these degrees, layout, batch and shard groups is faster. It is the largest of four times: all work "
       "spread evenly, one microbatch's way through the model, the costliest layer's work, and all gradients' way "
       "through the replicas' links. The last is in the plan's shard groups if it has any, and otherwise allows for "
       "groups of a node, except under `--collectives ring`. It counts no bubble, so the best plan may lie well above "
       "it.",
       [](R r) { return r.training.lower_bound_seconds; }},
      {"schedule_source", training, absent, "str",
       "Where the order came from: `fixed`, `search`, `ilp`, or `given` for a file of your own",
       [](R r) { return name_of(order_sources, r.training.source); }},
      {"schedule_quality", training, absent, "str",
       "`optimal` if no other order of these stages is faster in the simulation, with as many microbatches in flight "
       "and with backwards split only if this plan splits them; `gap` if an ILP stopped short of that proof; otherwise "
       "`heuristic`",
       [](R r) { return name_of(model::grades, r.training.quality.grade); }},
      {"schedule_gap", training, absent, "float",
       "The share of the time that such an order could save at most. The bound is the largest wait, work and remaining "
       "path of any GPU's passes, the load of the busiest link, or the ILP's bound where replicas neither differ nor "
       "slow each other. It leaves out other contention, so the best order may save much less.",
       [](R r) { return r.training.quality.gap; }},
      {"recomputation", training, absent, "list",
       "Empty if nothing is recomputed. Otherwise, for each `stage` and one microbatch: `kept_bytes`, "
       "`recomputed_bytes`, `recompute_seconds`, and in `kept` and `recomputed` the number of units by name. A layer "
       "without units counts as `layer`.",
       recomputation_json},
      {"recomputed_blocks", training, absent, "int",
       "N if every stage recomputes its first N blocks and nothing else; 0 without recomputation, and otherwise null",
       [](R r) { return or_null(r.training.recomputed_blocks); }},
      {"planning_notes", training, absent, "list",
       "Sentences: whose plan `auto` took, whether an order holds less in order to fit, or where a search was "
       "coarsened",
       &Result::notes},
      {"paper_iteration_seconds", paper, absent, "float", "The iteration by the formula of PULSE's paper",
       [](R r) { return r.training.paper->seconds; }},
      {"paper_memory_bytes", paper, absent, "float", "The peak memory by that paper's formula",
       [](R r) { return json_number(r.training.paper->memory_bytes); }},
      {"rerun", tuned, same, "str", "The command line that gives this result again",
       [](R r) { return r.detail ? Json(*r.rerun) : Json(); }},
      {"rank", ranked, same, "int",
       "The row's place from 1, or that of the best row that it ties with; null if it does not fit",
       [](R r) { return r.ok() ? Json(r.rank->place) : Json(); }},
      {"tie", ranked, same, "bool", "Whether another row shares the rank", [](R r) { return r.rank->tie; }},
      {"search", searched, same, "dict", "What the search did, with the keys that `tune` prints beside its results",
       [](R r) { return search_counts_json(*r.search); }},
  };
}

const std::vector<ResultField>& result_fields() {
  static const std::vector<ResultField> fields = declared_fields();
  return fields;
}

}  // namespace

Json result_json(const Result& result) {
  Json json = Json::object();
  Json empty_lists = Json::object();  // They follow the nulls.
  for (const ResultField& field : result_fields()) {
    if (!field.scope.holds(result)) continue;
    if (result.detail || field.otherwise == Unsimulated::same) {
      json.update(empty_lists);
      json[field.name] = field.value(result);
    } else if (field.otherwise == Unsimulated::null) {
      json[field.name] = nullptr;
    } else if (field.otherwise == Unsimulated::empty_list) {
      empty_lists[field.name] = Json::array();
    }
  }
  json.update(empty_lists);
  return json;
}

Json field_reference() {
  return transformed(result_fields(), [](const ResultField& field) {
    return Json{{"name", field.name}, {"of", field.scope.words}, {"type", field.type}, {"meaning", field.meaning}};
  });
}

Json search_counts_json(const tune::SearchCounts& counts) {
  return {{"candidates", counts.candidates()},
          {"simulated", counts.simulated},
          {"pruned", counts.pruned()},
          {"pruned_by_time", counts.pruned_by_time},
          {"pruned_by_memory", counts.pruned_by_memory},
          {"infeasible", counts.infeasible},
          {"untried", counts.untried}};
}

std::string settings_key(std::string option) {
  std::ranges::replace(option, '-', '_');
  return option;
}

}  // namespace bubblesim::inline result
