#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/terminal.hpp"
#include "cli/output/workload.hpp"
#include "sim/core/files.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/units.hpp"
#include "sim/models/load.hpp"
#include "sim/workload/trace.hpp"
#include "study/request/groups.hpp"
#include "study/request/resources.hpp"

namespace bubblesim::commands {
namespace {

void list_workload_presets(const Options& options) {
  for (const auto& [name, text, place] : options) {
    if (name == "json") continue;
    throw InputError(place, "there is no model to apply this to; name one, as in 'workload sdxl'");
  }
  output::Table table({{"preset", output::flush_left}, {"parameters"}, {"description", output::flush_left}});
  Json presets = Json::array();
  for (const WorkloadPreset& preset : workload_presets()) {
    const double parameters = parameter_count(*load_workload({.source = preset.name, .tensor_parallel = 0}));
    table.add({preset.name, format_count(parameters), preset.description});
    presets.push_back(
        {{"name", preset.name}, {"parameters", json_number(parameters)}, {"description", preset.description}});
  }
  if (options.enabled("json")) return output::print_json({{"format", 1}, {"presets", presets}});
  output::print(table.text() +
                "\nA Hugging Face config.json, a model's folder or a trace works in place of a preset.\n");
}

void describe_workload(const Options& given) {
  Options options = given;
  if (const auto model = options.text("model")) {
    if (options.has("workload")) throw InputError(options.place("workload"), "a model is already named; give only one");
    options.add("workload", *model, {.key = "workload"});
  }
  if (!options.has("workload")) return list_workload_presets(options);

  const bool json = options.enabled("json");
  const int tp = options.integer("tp", 1, limits::gpus).value_or(0);
  const Outcome<Workload> workload = requested_workload(read_request(options, input_groups()), tp);
  if (!workload) {
    const std::string& reason = workload.why().reason;
    if (options.has("save-trace")) throw InputError(options.place("save-trace"), reason + "; change --tp");
    if (json) return output::print_json({{"format", 1}, {"status", "infeasible"}, {"reason", reason}});
    return output::print("infeasible: " + reason + "\n");
  }
  if (const auto file = options.text("save-trace")) write_file(*file, workload::trace_text(*workload));
  if (json) return output::print_json(output::workload_json(*workload));
  output::print(output::workload_text(*workload));
}

}  // namespace

frame::Command workload_command() {
  OptionGroup model = workload_options();
  model.options.push_back({"tp", "N", "Show one GPU's share of a tensor-parallel group this wide"});
  return {
      .name = "workload",
      .summary = "Show a model's layers and skips, or list the presets",
      .examples = {"bubblesim workload", "bubblesim workload sdxl --latent 96x168",
                   "bubblesim workload sd21 --set layers_per_block=3 --save-trace deeper.yaml"},
      .arguments = {{"model", "NAME|FILE", "A preset, a Hugging Face config.json or its folder, or a trace"}},
      .groups = {model, {"Output", {json_option(), {"save-trace", "FILE", "Also write the model as a trace to edit"}}}},
      .run = describe_workload};
}

}  // namespace bubblesim::commands
