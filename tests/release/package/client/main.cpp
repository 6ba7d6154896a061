// A program written against release 0.1.0 that uses everything in its installed headers. If it stops compiling or
// fails, a user's program does too: mend the library, and leave this file as it is.
//
// Structs are built by position and read by name, which pins the order of their members. Members, enumerators and rows
// may be appended.
#include <cstdio>
#include <type_traits>

#include "cli/program.hpp"
#include "planners/settings.hpp"
#include "planners/strategies.hpp"
#include "sim/core/error.hpp"
#include "sim/core/names.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/cost/recompute.hpp"
#include "sim/engine/engine.hpp"
#include "sim/graph/task_graph.hpp"
#include "sim/metrics/memory.hpp"
#include "sim/metrics/metrics.hpp"
#include "sim/models/load.hpp"
#include "sim/models/request.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/plan.hpp"
#include "sim/platform/gpu_profile.hpp"
#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"
#include "sim/simulate.hpp"
#include "sim/workload/workload.hpp"

#define CHECK(...) client::note((__VA_ARGS__), __LINE__)

namespace client {

using namespace bubblesim;
using std::optional, std::string, std::vector;

int failures = 0;

void note(bool holds, int line) {
  if (holds) return;
  std::fprintf(stderr, "main.cpp:%d: the check failed\n", line);
  ++failures;
}

/// Takes the address of a function of exactly this type, so that it must link.
template <class Signature>
void must_link(Signature* function) {
  [[maybe_unused]] static Signature* volatile kept;
  kept = function;
}

template <class Class, class Signature>
void must_link(Signature Class::*function) {
  [[maybe_unused]] static Signature Class::*volatile kept;
  kept = function;
}

/// Whether the values are 1, 2, 3, …
template <class... Numbers>
bool count_up(Numbers... numbers) {
  double expected = 0;
  return ((static_cast<double>(numbers) == ++expected) && ...);
}

/// Whether the enumerators are the bytes 0, 1, 2, …
template <class Enum>
bool numbered(std::initializer_list<Enum> values) {
  static_assert(std::is_same_v<std::underlying_type_t<Enum>, std::uint8_t>);
  int expected = 0;
  for (const Enum value : values) {
    if (static_cast<int>(value) != expected++) return false;
  }
  return true;
}

/// Whether `table` starts with these rows, whose enumerators are 0, 1, 2, …
template <class Enum, std::size_t size>
bool starts_with_rows(const std::array<Named<Enum>, size>& table, const vector<Named<Enum>>& rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (table.at(row).name != rows[row].name || table.at(row).value != rows[row].value) return false;
    if (static_cast<std::size_t>(rows[row].value) != row) return false;
  }
  return true;
}

void use_errors_and_names() {
  const Place place{"file", 1, "key"};
  CHECK(place.file == "file" && place.line == 1 && place.key == "key");
  static_assert(std::is_base_of_v<std::runtime_error, InputError>);
  CHECK(string(InputError("message").what()) == "message");
  CHECK(string(InputError(place, "message").what()) == "file:1: key: message");

  const Infeasible why{"reason", true};
  CHECK(why.reason == "reason" && why.given_up);
  Outcome<Place> some = place;
  const Outcome<Place> none = why;
  CHECK(some && !none && none.why().reason == "reason");
  CHECK((*some).line == 1 && some->line == 1 && (*std::as_const(some)).line == 1 && std::as_const(some)->line == 1);
  must_link<void(const char*)>(broken_invariant);
  must_link<void(bool, const char*)>(invariant);

  must_link<string(std::string_view, std::string_view, const vector<string>&)>(unknown_name);
  const std::array<Named<int>, 2> rows{{{"one", 1}, {"two", 2}}};
  CHECK(bubblesim::names_in(rows) == vector<string>{"one", "two"});
  CHECK(bubblesim::name_of(rows, 2) == "two" && bubblesim::row_named(rows, "one", "number", place).value == 1);
}

void use_workloads() {
  CHECK(numbered({OpKind::matmul, OpKind::convolution, OpKind::attention, OpKind::memory}));
  CHECK(numbered({Collective::all_reduce, Collective::reduce_scatter, Collective::all_gather, Collective::all_to_all}));
  CHECK(numbered({EdgeKind::skip, EdgeKind::residual, EdgeKind::conditioning}));
  CHECK(numbered({Family::unknown, Family::unet, Family::diffusion_transformer, Family::language_model}));
  static_assert(max_units_per_layer >= 64);

  const Op op{OpKind::attention, 1., 2., 3., 4., 5., 6., 7, 8., 9., true, 10};
  CHECK(op.kind == OpKind::attention && op.causal &&
        count_up(op.flops, op.activation_bytes, op.weight_bytes, op.rows, op.depth, op.columns, op.kernels,
                 op.input_grad, op.weight_grad, op.unit));
  const Unit unit{"unit", 1., true};
  CHECK(unit.name == "unit" && unit.saved_bytes == 1 && unit.selective);
  const Timing timing{1., 2., 3., 4., 5.};
  CHECK(count_up(timing.batch, timing.forward, timing.backward, timing.weight_grad, timing.splitting));
  const LayerCollective collective{Collective::all_gather, 1., true};
  CHECK(collective.kind == Collective::all_gather && collective.bytes == 1 && collective.backward);
  const SpatialTraffic spatial{1, 2, 3., 4., 5, 6.};
  CHECK(count_up(spatial.attentions, spatial.heads, spatial.query_bytes, spatial.key_value_bytes, spatial.convolutions,
                 spatial.border_bytes));

  const Layer layer{"name", "module", 1,  true, {op}, {timing}, 2.,     3.,           4.,     5,
                    6.,     false,    7., 8.,   true, 9.,       {unit}, {collective}, spatial};
  CHECK(layer.name == "name" && layer.module == "module" && layer.continues && !layer.output_gradient &&
        layer.saves_input && layer.ops.at(0) == op && layer.timings.at(0) == timing && layer.units.at(0) == unit &&
        layer.collectives.at(0) == collective && layer.spatial == spatial &&
        count_up(layer.block, layer.parameters, layer.frozen_parameters, layer.tied_parameters, layer.tied_to,
                 layer.output_bytes, layer.saved_bytes, layer.loss_bytes, layer.workspace_bytes));
  const Edge edge{EdgeKind::residual, "edge", 1, {2}, 3., false};
  CHECK(edge.kind == EdgeKind::residual && edge.name == "edge" && !edge.gradient &&
        count_up(edge.from, edge.to.at(0), edge.bytes));
  const ParameterBytes bytes{1., 2., 3.};
  CHECK(count_up(bytes.weight, bytes.gradient, bytes.optimizer));
  const Workload workload{"name", Family::unet, {layer}, {edge}, 1., 2, bytes, 3, true};
  CHECK(workload.name == "name" && workload.family == Family::unet && workload.layers.at(0) == layer &&
        workload.edges.at(0) == edge && workload.parameter_bytes == bytes && workload.scatter_gather &&
        count_up(workload.input_bytes, workload.precision_bits, workload.tensor_parallel) && workload != Workload{});

  must_link<Workload, int() const>(&Workload::layer_count);
  must_link<double(const Layer&)>(forward_flops);
  must_link<double(const Workload&)>(forward_flops);
  must_link<double(const Workload&)>(parameter_count);
  must_link<double(const Workload&)>(saved_bytes);
  must_link<double(const Workload&)>(loss_bytes);
}

void use_models() {
  static_assert(max_model_dimension >= 1 << 24 && max_model_parameters >= 1e15);
  static_assert(max_latent_side >= 1 << 14);
  static_assert(max_frames >= 1 << 14);
  CHECK(numbered({Optimizer::adam, Optimizer::adam_8bit, Optimizer::sgd, Optimizer::sgd_momentum}));
  CHECK(numbered({AttentionKernel::fused, AttentionKernel::plain}));
  CHECK(numbered({KernelSet::eager, KernelSet::fused}));
  CHECK(numbered({LoraTargets::attention, LoraTargets::attention_and_feed_forward}));

  const WorkloadRequest request{"source",
                                Place{"file"},
                                Latent{1, 2},
                                3,
                                4,
                                {"set"},
                                5,
                                true,
                                false,
                                6,
                                7,
                                Optimizer::sgd,
                                true,
                                AttentionKernel::plain,
                                KernelSet::fused,
                                8,
                                LoraTargets::attention_and_feed_forward,
                                {"glob"},
                                {{"latent", Place{"study"}}}};
  const Latent latent = request.latent.value_or(Latent{});
  CHECK(request.source == "source" && request.place.file == "file" && request.sets.at(0) == "set" &&
        request.sequence_parallel && !request.scatter_gather && request.optimizer == Optimizer::sgd && request.ema &&
        request.attention == AttentionKernel::plain && request.kernels == KernelSet::fused &&
        request.lora_targets == LoraTargets::attention_and_feed_forward && request.freeze.at(0) == "glob" &&
        request.places.at("latent").file == "study" &&
        count_up(latent.height, latent.width, request.context.value_or(0), request.frames.value_or(0),
                 request.tensor_parallel, request.precision.value_or(0), request.gradient_precision.value_or(0),
                 request.lora_rank));
  const WorkloadPreset preset{"name", "description"};
  CHECK(preset.name == "name" && preset.description == "description");

  must_link<WorkloadRequest, Place(const string&) const>(&WorkloadRequest::place_of);
  must_link<Outcome<Workload>(const WorkloadRequest&)>(load_workload);
  must_link<Outcome<Workload>(const string&, const WorkloadRequest&)>(build_workload);
  must_link<vector<WorkloadPreset>()>(workload_presets);
}

/// A user's own network: the interface may gain no pure virtual function.
class OneLink : public Network {
 public:
  const vector<Link>& links() const override { return links_; }
  const Route& route(int, int) override { return route_; }

 private:
  vector<Link> links_{{"id", 1., 2., false}};
  Route route_{{1}, 2., 3.};
};

void use_platforms() {
  const GpuProfile gpu{"name", {"other"}, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.};
  CHECK(gpu.name == "name" && gpu.measured_as.at(0) == "other" &&
        count_up(gpu.peak_flops, gpu.memory_bytes, gpu.memory_bandwidth, gpu.fp32_share, gpu.matmul_efficiency,
                 gpu.convolution_efficiency, gpu.attention_efficiency, gpu.memory_efficiency, gpu.kernel_seconds,
                 gpu.launch_seconds, gpu.idle_tiles, gpu.optimizer_passes, gpu.backward_factor, gpu.network_efficiency,
                 gpu.decode_efficiency));

  const std::unique_ptr<Network> network = std::make_unique<OneLink>();
  const Link& link = network->links().at(0);
  CHECK(link.id == "id" && count_up(link.rate, link.latency) && !link.shared);
  const Route& route = network->route(0, 1);
  CHECK(count_up(route.links.at(0), route.latency, route.rate));

  const Platform platform{"name",   {Gpu{"host", 1, 2}},
                          {"node"}, {gpu},
                          "xml",    {LinkOverride{"glob", 3., Place{"file"}}},
                          {"note"}, std::shared_ptr<const Topology>()};
  const LinkOverride& what_if = platform.link_overrides.at(0);
  CHECK(platform.name == "name" && platform.gpus.at(0).host == "host" && platform.nodes.at(0) == "node" &&
        platform.types.at(0) == gpu && platform.xml == "xml" && what_if.glob == "glob" &&
        what_if.place.file == "file" && platform.notes.at(0) == "note" && !platform.topology &&
        count_up(platform.gpus[0].node, platform.gpus[0].type, what_if.rate));

  must_link<Route, double(double) const>(&Route::seconds);
  must_link<Platform, int() const>(&Platform::gpu_count);
  must_link<Platform, const GpuProfile&(int) const>(&Platform::profile);
  must_link<Platform, void(int, int) const>(&Platform::check_route);
  must_link<Platform(const string&, const string&)>(parse_platform);
  must_link<Platform(const string&, const Place&)>(load_platform);
  must_link<vector<string>()>(platform_names);
}

void use_costs() {
  const Recompute recompute{true, std::uint64_t{1} << 63};
  CHECK(recompute.whole && recompute.units >> 63 == 1 && recompute != Recompute{});
  const LayerTime time{1., 2., 3., 4.};
  CHECK(count_up(time.forward, time.input_grad, time.weight_grad, time.splitting));

  must_link<Recompute, bool(int) const>(&Recompute::has);
  must_link<Recompute, bool() const>(&Recompute::any);
  must_link<Recompute(const Layer&)>(full_recompute);
  must_link<Recompute(const Layer&)>(selective_recompute);
  must_link<LayerTime, double() const>(&LayerTime::backward);
  must_link<LayerTime(const LayerTime&, const LayerTime&)>(slower_of);
  must_link<LayerTime(const Workload&, int, const GpuProfile&, double)>(layer_time);
  must_link<double(const Workload&, int, const Recompute&, const GpuProfile&, double)>(recompute_time);
  must_link<double(const Workload&, double, const GpuProfile&)>(optimizer_time);
}

void use_plans() {
  CHECK(starts_with_rows(
      skip_routings, {{"relay", SkipRouting::relay}, {"direct", SkipRouting::direct}, {"stack", SkipRouting::stack}}));
  CHECK(starts_with_rows(
      transfer_rules,
      {{"overlap", Transfers::overlap}, {"blocking", Transfers::blocking}, {"rendezvous", Transfers::rendezvous}}));
  CHECK(starts_with_rows(layouts, {{"dp-inside", Layout::dp_inside}, {"pp-inside", Layout::pp_inside}}));
  CHECK(starts_with_rows(shardings, {{"none", Sharding::none},
                                     {"optimizer", Sharding::optimizer},
                                     {"gradients", Sharding::gradients},
                                     {"weights", Sharding::weights}}));
  CHECK(numbered({ActionKind::forward, ActionKind::backward, ActionKind::input_grad, ActionKind::weight_grad}));
  static_assert(default_bucket_bytes == 25 << 20);
  static_assert(std::is_same_v<Orders, vector<vector<Action>>>);
  static_assert(first_gpu(Layout::dp_inside, 4, 2, 2, 1, 1) == 6 && first_gpu(Layout::pp_inside, 4, 2, 2, 1, 1) == 10);

  const Action action{ActionKind::backward, 1, 2};
  CHECK(action.kind == ActionKind::backward && count_up(action.stage, action.microbatch));
  const Stage stage{1, 2, 3};
  CHECK(count_up(stage.first_layer, stage.last_layer, stage.device));
  const Plan plan{{stage},
                  {{action}},
                  1,
                  2,
                  3,
                  4,
                  Layout::pp_inside,
                  SkipRouting::direct,
                  Transfers::blocking,
                  Sharding::weights,
                  5.,
                  {Recompute{true}}};
  CHECK(plan.stages.at(0) == stage && plan.orders.at(0).at(0) == action && plan.layout == Layout::pp_inside &&
        plan.skips == SkipRouting::direct && plan.transfers == Transfers::blocking &&
        plan.sharding == Sharding::weights && plan.recompute.at(0).whole && plan != Plan{} &&
        count_up(plan.dp, plan.tp, plan.microbatch_size, plan.microbatches, plan.bucket_bytes));
  const PlanFault fault{"message", 1};
  CHECK(fault.message == "message" && fault.device == 1);

  must_link<Plan, int() const>(&Plan::pp);
  must_link<Plan, int() const>(&Plan::stage_count);
  must_link<Plan, std::int64_t() const>(&Plan::global_batch);
  must_link<Plan, Recompute(int) const>(&Plan::recompute_of);
  must_link<Plan, int(int) const>(&Plan::stage_of);
  must_link<Plan, int(int) const>(&Plan::device_of);
  must_link<int(Layout, int, int, int, int, int)>(first_gpu);
  must_link<string(const Action&)>(action_text);
  must_link<optional<PlanFault>(const Plan&)>(check_orders);
  must_link<optional<PlanFault>(const Plan&, const Workload&, const Platform&)>(check_plan);
}

void use_task_graphs() {
  static_assert(std::is_same_v<Nanoseconds, std::int64_t> && std::is_same_v<TaskId, std::int32_t> && no_task == -1);
  static_assert(to_seconds(2'000'000'000) == 2);
  static_assert(start_of(1).edge == Moment::Edge::start && first_byte_of(1).edge == Moment::Edge::first_byte &&
                end_of(1).edge == Moment::Edge::end);
  CHECK(numbered({TaskKind::compute, TaskKind::message, TaskKind::collective}));
  CHECK(numbered({Moment::Edge::start, Moment::Edge::first_byte, Moment::Edge::end}));
  CHECK(starts_with_rows(roles, {{"forward", Role::forward},
                                 {"backward", Role::backward},
                                 {"input gradient", Role::input_grad},
                                 {"weight gradient", Role::weight_grad},
                                 {"optimizer", Role::optimizer},
                                 {"other compute", Role::other_compute},
                                 {"activations", Role::activations},
                                 {"gradients", Role::gradients},
                                 {"gradient reduction", Role::gradient_reduction},
                                 {"weight gather", Role::weight_gather},
                                 {"tensor-parallel collective", Role::tensor_parallel},
                                 {"exchange", Role::exchange}}));
  CHECK(starts_with_rows(memory_uses, {{"weights", MemoryUse::weights},
                                       {"gradients", MemoryUse::gradients},
                                       {"optimizer", MemoryUse::optimizer},
                                       {"activations", MemoryUse::activations},
                                       {"skips", MemoryUse::skips},
                                       {"messages", MemoryUse::messages}}));

  const Task task{TaskKind::message, Label{Role::gradients, 1, 2}, 3, 4, 5, 6.};
  CHECK(task.kind == TaskKind::message && task.label.role == Role::gradients &&
        count_up(task.label.stage, task.label.microbatch, task.owner, task.delay, task.stall, task.bytes));
  const Worker worker{1, 2, 3, 4};
  CHECK(count_up(worker.first_gpu, worker.gpus, worker.device, worker.replica));
  const Flow flow{1, 2, 3.};
  CHECK(count_up(flow.from, flow.to, flow.share));
  const Pattern pattern{1, 2, 3, 4, 5, 6., 7., 8, false, 9.};
  CHECK(!pattern.disjoint &&
        count_up(pattern.first_flow, pattern.flow_count, pattern.from_worker, pattern.to_worker, pattern.steps,
                 pattern.latency, pattern.seconds_per_byte, pattern.slowest_link, pattern.folded_bytes));
  const Buffer buffer{1, MemoryUse::skips, Moment{2, Moment::Edge::first_byte}, Moment{3, Moment::Edge::end}, 4.};
  CHECK(buffer.use == MemoryUse::skips && buffer.from.edge == Moment::Edge::first_byte &&
        count_up(buffer.worker, buffer.from.task, buffer.until.task, buffer.bytes));
  Traffic traffic{1., 2., 3.};
  traffic.add(Traffic{});
  CHECK(count_up(traffic.main, traffic.skip, traffic.conditioning));
  const TaskGraph graph{{worker}, {task}, {pattern}, {flow}, {buffer}, traffic, {2}, {3}, {4}};
  CHECK(count_up(graph.workers.size(), graph.first_successor.at(0), graph.successors.at(0), graph.order.at(0)) &&
        graph.tasks.size() + graph.patterns.size() + graph.flows.size() + graph.buffers.size() == 4 &&
        graph.traffic.skip == 2);
  const Timeline timeline{{Timeline::Span{1, 2, 3}}, {4}, 5};
  const Timeline::Span& span = timeline.spans.at(0);
  CHECK(count_up(span.start, span.first_byte, span.end, timeline.link_busy.at(0), timeline.makespan) &&
        span != Timeline::Span{});

  must_link<void(double)>(check_duration);
  must_link<Nanoseconds(double)>(to_nanoseconds);
  must_link<double(Nanoseconds)>(to_seconds);
  must_link<Moment(TaskId)>(start_of);
  must_link<Moment(TaskId)>(first_byte_of);
  must_link<Moment(TaskId)>(end_of);
  must_link<Traffic, double() const>(&Traffic::total);
  must_link<Traffic, void(const Traffic&, double)>(&Traffic::add);
  must_link<TaskGraph, int() const>(&TaskGraph::task_count);
  must_link<TaskGraph, std::span<const TaskId>(TaskId) const>(&TaskGraph::successors_of);
  must_link<TaskGraph, std::span<const Flow>(const Pattern&) const>(&TaskGraph::flows_of);
  must_link<Timeline, Nanoseconds(const Moment&) const>(&Timeline::at);
  must_link<string(const Task&)>(task_name);
}

void use_metrics() {
  const MemoryLevel level{1, {2.}, 3.};
  CHECK(count_up(level.time, level.by_use.at(0), level.total));
  const LinkUse link{1, 2., 3.};
  CHECK(count_up(link.link, link.bytes, link.busy_seconds));
  const GpuUse gpu{1, 2, 3., level};
  CHECK(count_up(gpu.gpu, gpu.worker, gpu.busy_seconds) && gpu.peak.total == 3);
  const Metrics metrics{1., 2., 3., 4., Traffic{5.}, 6., 7., {link}, {gpu}, 8.};
  CHECK(metrics.links.size() == 1 && metrics.gpus.size() == 1 &&
        count_up(metrics.seconds, metrics.compute_seconds, metrics.bubble_seconds, metrics.exposed_seconds,
                 metrics.traffic.main, metrics.collective_bytes, metrics.inter_node_bytes, metrics.peak_memory_bytes));
  const Reserve reserve{1., 2.};
  CHECK(count_up(reserve.fraction, reserve.bytes));
  const Fit fit{1, 2., 3.};
  CHECK(count_up(fit.gpu, fit.peak_bytes, fit.usable_bytes));
  const Simulation simulation{TaskGraph{{Worker{}}}, Timeline{{}, {}, 2}, metrics};
  CHECK(count_up(simulation.graph.workers.size(), simulation.timeline.makespan, simulation.metrics.bubble_seconds));

  must_link<MemoryLevel, double(MemoryUse) const>(&MemoryLevel::of);
  must_link<vector<vector<MemoryLevel>>(const TaskGraph&, const Timeline&)>(memory_curves);
  must_link<vector<MemoryLevel>(const TaskGraph&, const Timeline&)>(memory_peaks);
  must_link<Metrics(const TaskGraph&, const Timeline&, Engine&)>(measure);
  must_link<Reserve, double(double) const>(&Reserve::usable);
  must_link<Fit, bool() const>(&Fit::fits);
  must_link<Fit, double() const>(&Fit::excess);
  must_link<Fit(const Metrics&, const Platform&, const Reserve&)>(tightest_fit);
  must_link<Simulation(TaskGraph, Engine&)>(simulate);
  must_link<Simulation(const Plan&, const Workload&, Engine&)>(simulate);
}

void use_engine(Engine& engine) {
  [[maybe_unused]] const ChildProcess* declared = nullptr;
  static_assert(std::is_base_of_v<Network, Engine>);
  CHECK(numbered({Shortcuts::on, Shortcuts::off}));
  CHECK(engine.platform().gpu_count() == 2 && !engine.links().empty() && engine.route(0, 1).rate > 0);
  CHECK(!engine.rings({0, 1}).empty());

  must_link<Engine, const Platform&() const>(&Engine::platform);
  must_link<Engine, const vector<Link>&() const>(&Engine::links);
  must_link<Engine, const Route&(int, int)>(&Engine::route);
  must_link<Engine, const vector<Flow>&(const vector<int>&)>(&Engine::rings);
  must_link<Engine, Timeline(const TaskGraph&, Shortcuts)>(&Engine::run);
}

void use_strategies(const Workload& workload, Engine& engine) {
  CHECK(starts_with_rows(partition_rules,
                         {{"balanced", PartitionRule::balanced}, {"blockwise", PartitionRule::blockwise}}));
  CHECK(starts_with_rows(recompute_rules, {{"none", RecomputeRule::none},
                                           {"full", RecomputeRule::full},
                                           {"selective", RecomputeRule::selective},
                                           {"adaptive", RecomputeRule::adaptive}}));
  CHECK(starts_with_rows(orderings, {{"timed", Ordering::timed}, {"slots", Ordering::slots}}));
  CHECK(starts_with_rows(ideas, {{"split-backward", Idea::split_backward},
                                 {"device-balance", Idea::device_balance},
                                 {"free-placement", Idea::free_placement},
                                 {"link-costs", Idea::link_costs}}));
  CHECK(starts_with_rows(order_sources, {{"given", OrderSource::given},
                                         {"fixed", OrderSource::fixed},
                                         {"search", OrderSource::search},
                                         {"ilp", OrderSource::ilp}}));

  const Settings settings{1,
                          2,
                          3,
                          4,
                          5,
                          Layout::pp_inside,
                          Transfers::blocking,
                          SkipRouting::direct,
                          Sharding::weights,
                          RecomputeRule::full,
                          PartitionRule::blockwise,
                          {6},
                          7,
                          8,
                          9,
                          10.,
                          Reserve{11.},
                          true,
                          12.,
                          Ordering::slots,
                          13,
                          14.,
                          {Idea::link_costs}};
  CHECK(settings.layout == Layout::pp_inside && settings.transfers == Transfers::blocking &&
        settings.skips == SkipRouting::direct && settings.sharding == Sharding::weights &&
        settings.recompute == RecomputeRule::full && settings.partition == PartitionRule::blockwise &&
        settings.exportable && settings.ordering == Ordering::slots && settings.without.at(0) == Idea::link_costs &&
        count_up(settings.pp, settings.dp, settings.tp, settings.microbatch_size, settings.microbatches,
                 settings.cuts.at(0), settings.chunks, settings.waves, settings.in_flight.value_or(0),
                 settings.bucket_bytes, settings.reserve.fraction, settings.communication_weight, settings.solver_nodes,
                 settings.effort));
  const Job job{workload, engine, settings, 1.};
  CHECK(&job.workload == &workload && &job.engine == &engine && job.settings.dp == 2 && job.give_up_seconds == 1.);
  const Planned planned{Plan{{Stage{}}}, settings, OrderSource::ilp, 1., true, {"note"}};
  CHECK(planned.plan.stage_count() == 1 && planned.settings.dp == 2 && planned.source == OrderSource::ilp &&
        planned.solver_bound == 1. && planned.paper_estimates && planned.notes.at(0) == "note");
  const Strategy strategy{"name", "summary", false, [](const Job&) -> Outcome<Planned> { return Infeasible{"no"}; }};
  CHECK(strategy.name == "name" && strategy.summary == "summary" && !strategy.pipelined && !strategy.recipe(job));

  must_link<Settings, bool(Idea) const>(&Settings::uses);
  must_link<const vector<Strategy>&()>(strategies);
  must_link<void(Strategy)>(add_strategy);
  must_link<Outcome<Settings>(const Strategy&, Settings)>(settings_for);
  must_link<Outcome<Planned>(const Strategy&, const Job&)>(make_plan);
  must_link<Outcome<Planned>(const Job&, const vector<int>&, Orders)>(plan_for_orders);
  must_link<int(int, const char* const*)>(run_program);
}

/// One microbatch down two stages and back.
Outcome<Planned> there_and_back(const Job& job) {
  return plan_for_orders(job, {0, 1},
                         {{{ActionKind::forward, 0, 0}, {ActionKind::backward, 0, 0}},
                          {{ActionKind::forward, 1, 0}, {ActionKind::backward, 1, 0}}});
}

void plan_and_simulate(const Workload& workload, Engine& engine) {
  for (const char* name : {"there-and-back", "1f1b"}) {
    const Strategy& strategy = row_named(strategies(), name, "strategy", {});
    const Outcome<Settings> settings = settings_for(strategy, {.pp = 2, .microbatches = 1});
    const Outcome<Planned> planned = make_plan(strategy, {workload, engine, *settings});
    CHECK(!check_plan(planned->plan, workload, engine.platform()));
    const Simulation simulation = simulate(planned->plan, workload, engine);
    CHECK(simulation.metrics.seconds > 0 && engine.run(simulation.graph).makespan == simulation.timeline.makespan);
    CHECK(tightest_fit(simulation.metrics, engine.platform(), {}).fits());
  }
}

}  // namespace client

int main(int argc, char** argv) try {
  using namespace client;
  add_strategy({"there-and-back", "One microbatch down two stages and back", true, there_and_back});
  const Workload workload = *load_workload({"tiny-unet"});
  Engine engine(load_platform("rtx3090-2"));
  use_errors_and_names();
  use_workloads();
  use_models();
  use_platforms();
  use_costs();
  use_plans();
  use_task_graphs();
  use_metrics();
  use_engine(engine);
  use_strategies(workload, engine);
  plan_and_simulate(workload, engine);
  return failures > 0 ? 1 : run_program(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
