#include "cli/commands/commands.hpp"
#include "cli/frame/output.hpp"
#include "cli/inference/answer.hpp"
#include "cli/inference/tables.hpp"
#include "cli/results/outputs.hpp"

namespace bubblesim {
namespace {

void run_infer(const Options& options) {
  Resources resources;
  const std::vector<Result> results = answer_inference(options, resources);
  write_outputs(results, options);
  if (options.enabled("json")) return print_json(results_document(results));
  print(inference_text(results));
}

}  // namespace

Command infer_command() {
  std::vector<OptionGroup> groups = inference_option_groups();
  groups.push_back(output_options());
  return {.name = "infer",
          .summary = "How long does one image take on several GPUs?",
          .examples = {"bubblesim infer --workload sdxl --platform rtx3090-2 --steps 50",
                       "bubblesim infer --workload flux --guidance off --platform h100-4x8 --gpus 4 --steps 28",
                       "bubblesim infer --workload sd3 --platform a100-8x8 --strategies ulysses,ulysses:cfg-split=on"},
          .groups = std::move(groups),
          .run = run_infer};
}

}  // namespace bubblesim
