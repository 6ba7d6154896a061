#include <fmt/core.h>

#include <cctype>

#include "sim/plan/exportable.hpp"
#include "study/launch/launchers.hpp"
#include "study/request/command_text.hpp"

namespace bubblesim::launch {
namespace {

/// The model and its sizes, as `bubblesim_torch.train` takes them.
std::string model_arguments(const Request& request) {
  std::string words = R"("$MODEL")";
  const WorkloadRequest& asked = request.workload;
  for (const auto& [flag, size] : {std::pair{"latent", asked.latent}, {"resolution", asked.resolution}}) {
    if (size) words += fmt::format(" --{} {}x{}", flag, size->height, size->width);
  }
  for (const auto& [flag, count] : {std::pair{"frames", asked.frames}, {"context", asked.context}}) {
    if (count) words += fmt::format(" --{} {}", flag, *count);
  }
  for (const std::string& change : asked.sets) words += " " + as_shell_word("--set=" + change);
  return words;
}

std::vector<std::string> pipeline_gaps(const Setup& setup) {
  std::vector<std::string> gaps;
  for (std::string reason : plan::export_obstacles(setup.plan(), setup.workload)) {
    reason.front() = static_cast<char>(std::toupper(reason.front()));
    gaps.push_back(reason + '.');
  }
  const auto lacks = [&](bool asked, const char* what) {
    if (asked) gaps.push_back(fmt::format("The PyTorch stages have no {}.", what));
  };
  lacks(setup.numbers == Numbers::autocast, "autocast, but 16-bit weights with master weights; use --precision 16");
  lacks(setup.fp8, "8-bit products; use --precision 16");
  lacks(setup.workload.parameter_bytes.quantised > 0, "quantised weights; drop --weights");
  lacks(setup.wide_gradients() || setup.narrow_gradients(),
        "gradients of another type than the weights; drop --gradient-precision");
  lacks(setup.result.request.workload.kernels == KernelSet::fused,
        "fused kernels, since they replay the model's own calls; use --kernels eager");
  return gaps;
}

}  // namespace

std::optional<Launch> pipeline_launch(const Setup& setup) {
  std::vector<std::string> gaps = pipeline_gaps(setup);
  if (setup.plan().pp() == 1 && !gaps.empty()) return std::nullopt;
  Launch launch{
      .software = "bubblesim_torch",
      .title = "PyTorch with bubblesim_torch",
      .file = plan_file,
      .command = fmt::format("{} -m bubblesim_torch.train {} --dtype {} --device cuda --plan {}", setup.torchrun(),
                             model_arguments(setup.result.request), setup.dtype(), setup.path_of(plan_file)),
      .steps = {"Install `bubblesim_torch`. MODEL is a `config.json`, its folder, or FILE.py:FACTORY; for a trace, add "
                "the model's options that it was profiled with.",
                fmt::format("That command trains whatever MODEL leaves unfrozen, with AdamW and master weights, on "
                            "random data. In your own loop, give the plan to "
                            "`bubblesim_torch.Pipeline`, and make the optimizer {}.",
                            setup.numbers == Numbers::pure_16 && setup.plan().sharding == Sharding::none
                                ? "from `pipeline.parameters()`, which keeps no master weights"
                                : "with `pipeline.optimizer`")},
      .gaps = std::move(gaps)};
  if (setup.numbers == Numbers::pure_16 && setup.plan().sharding != Sharding::none)
    launch.gaps.emplace_back("The sharded optimizer keeps master weights; use --precision 16.");
  add_model_steps(setup, launch);
  add_optimizer_gaps(setup, launch);
  return launch;
}

}  // namespace bubblesim::launch
