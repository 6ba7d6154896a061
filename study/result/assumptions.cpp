#include "study/result/assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/cost/context.hpp"
#include "sim/platform/link_kinds.hpp"
#include "study/request/cluster.hpp"
#include "study/result/doubtful_links.hpp"
#include "study/result/uncertainty.hpp"

namespace bubblesim::inline result {
namespace {

using Sentences = std::vector<std::string>;

std::string link_and_rate(const Link& link) {
  const std::optional<platform::LinkKind> kind = platform::kind_of_link(link.id);
  return fmt::format("{} at {}", kind ? std::string(row_of(*kind).words) : "the link " + link.declared_id(),
                     format_rate(link.rate));
}

std::string measuring_advice(const DoubtfulLinks& doubtful, const Request& request, const Platform& platform) {
  const auto gpus = std::ranges::count(platform.gpus, 0, &Gpu::node);
  const std::string benchmark =
      doubtful.inside_a_node ? fmt::format("all_reduce_perf -b 8 -e 1G -f 2 -g {}", gpus)
                             : fmt::format("mpirun -np {} -N {} all_reduce_perf -b 8 -e 1G -f 2", 2 * gpus, gpus);
  std::string gpu = platform.profile(0).name;
  if (const auto& stack = request.platform.stack; stack && gpu.ends_with('+' + *stack))
    gpu.resize(gpu.size() - stack->size() - 1);
  const std::string nodes = platform.nodes.size() > 1 ? fmt::format(" --nodes {}", platform.nodes.size()) : "";
  return fmt::format(
      "run '{} > nccl.log' from nccl-tests, and then "
      "'nvidia-smi topo -m | bubblesim platform import - --gpu {}{} --nccl nccl.log'",
      benchmark, gpu, nodes);
}

void add_estimated_rates(const Request& request, const Detail& detail, Sentences& sentences) {
  Engine& engine = *detail.engine;
  const DoubtfulLinks doubtful = doubtful_links(detail);
  if (doubtful.links.empty()) return;

  std::set<std::string> rates;
  for (const int link : doubtful.links) rates.insert(link_and_rate(engine.links()[link]));
  sentences.push_back(fmt::format(
      "Transfers here rest on default rates ({}), and real PCIe machines differ tenfold; to settle them, {}.",
      join(std::vector(rates.begin(), rates.end()), ", "), measuring_advice(doubtful, request, detail.platform())));
}

void add_estimated_nic_rate(const Detail& detail, Sentences& sentences) {
  const std::set<int> nics = assumed_nics(detail);
  if (nics.empty()) return;
  sentences.push_back(
      fmt::format("Traffic between nodes crosses NICs that are only assumed to reach {}; give your rate with "
                  "--nic-rate and their number with --nics, or for a platform file with --link 'nic*=RATE'.",
                  bit_rate_text(detail.engine->links()[*nics.begin()].rate)));
}

void add_estimated_host_rate(const Detail& detail, Sentences& sentences) {
  if (detail.simulation.metrics.host_copy_bytes == 0) return;
  for (const Pattern& pattern : detail.simulation.graph.patterns) {
    if (!pattern.is_host_copy() || pattern.slowest_link < 0) continue;
    const Link& link = detail.engine->links()[pattern.slowest_link];
    if (!link.estimated) continue;
    sentences.push_back(
        fmt::format("Copies to host memory rest on a default rate ({}); give yours with --link '{}=RATE'.",
                    link_and_rate(link), link.declared_id()));
    return;
  }
}

/// Where attention is this share of the FLOPs, its kernel changes the answer by more than the error.
void add_attention_kernel(const Detail& detail, Sentences& sentences) {
  constexpr double deciding_share = 0.15;
  const Workload& workload = *detail.workload;
  const GpuProfile& gpu = detail.platform().profile(0);
  const bool slower_kernel = gpu.software.picks_flash2 && gpu.kernels.flash2_efficiency > 0;
  if (!slower_kernel || workload.flash_attention > 0 || workload.precision_bits > 16 || has_measured_times(workload))
    return;
  double attention = 0;
  for (const Layer& layer : workload.layers) {
    for (const Op& op : layer.ops) attention += op.kind == OpKind::attention ? op.flops : 0;
  }
  if (attention <= deciding_share * forward_flops(workload)) return;
  sentences.emplace_back(
      "Attention runs as FlashAttention 2, as in the runs that the stack was fitted to; for FlashAttention 3 or "
      "cuDNN's "
      "kernel, which recent PyTorch prefers on this GPU, add --attention flash3.");
}

void add_plan_assumptions(const Plan& plan, const Workload& workload, Sentences& sentences) {
  if (plan.cp > 1 && !cost::describes_spatial_traffic(workload)) {
    sentences.emplace_back(
        "The trace does not describe its attention, so each layer counts as one self-attention over its output; give "
        "the layers 'spatial'.");
  }
  if (plan.offload.optimizer) {
    sentences.emplace_back(
        "The offloaded optimizer state is streamed through the GPU for its step. Software that steps on the CPU, as "
        "DeepSpeed does, copies less and depends on the CPU's speed instead.");
  }
  if (plan.offload != Offload{} || plan.swap_blocks > 0)
    sentences.emplace_back("Host memory is taken to be large enough, and pinned.");
}

void add_price_assumptions(const Request& request, const Detail& detail, Sentences& sentences) {
  const Platform& platform = detail.platform();
  if (std::ranges::none_of(platform.gpus, [](const Gpu& gpu) { return gpu.price.has_value(); })) return;
  const auto used = static_cast<int>(detail.simulation.metrics.gpus.size());
  if (!hourly_price(request, platform, used)) {
    sentences.emplace_back("Some GPUs have no price, so no cost is given; add their price props, or give --price.");
  } else if (request.charge != Charge::all && (used < platform.gpu_count() || !platform.left_out_prices.empty())) {
    sentences.emplace_back(
        "A plan that leaves GPUs idle is charged only for those that it uses; --charge all counts them too.");
  }
}

}  // namespace

std::vector<std::string> assumptions_of(const Request& request, const Detail& detail) {
  Sentences sentences = detail.workload->assumptions;
  if (detail.plan) add_plan_assumptions(*detail.plan, *detail.workload, sentences);
  add_estimated_rates(request, detail, sentences);
  add_estimated_nic_rate(detail, sentences);
  add_estimated_host_rate(detail, sentences);
  add_attention_kernel(detail, sentences);
  add_price_assumptions(request, detail, sentences);
  if (request.samples)
    sentences.emplace_back("The run is taken never to stop: add time for loading data, checkpoints and failures.");
  if (std::string caveat = range_caveat(detail); !caveat.empty()) sentences.push_back(std::move(caveat));
  return sentences;
}

void DistinctAssumptions::add(const std::vector<std::string>& sentences) {
  constexpr std::size_t most_listed = 20;
  for (const std::string& sentence : sentences) {
    if (sentences_.size() > most_listed || std::ranges::count(sentences_, sentence) > 0) continue;
    sentences_.push_back(sentences_.size() < most_listed ? sentence
                                                         : "There are more, which the JSON lists by result.");
  }
}

std::vector<std::string> distinct_assumptions(const std::vector<Result>& results) {
  DistinctAssumptions all;
  for (const Result& result : results) all.add(result.assumptions);
  return all.sentences();
}

}  // namespace bubblesim::inline result
