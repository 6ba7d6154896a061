#include "study/validate/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "study/request/warnings.hpp"
#include "study/validate/row_requests.hpp"

namespace bubblesim::validate {
namespace {

std::vector<std::string> named(std::string_view columns) { return split(columns, " "); }

/// For a layout that describes its hardware in cells.
std::vector<std::string> with_hardware(const std::string& columns) {
  return named(columns + " gpus gpus_per_node intra_node link inter_node stack options");
}

const std::vector<TableLayout>& table_layouts() {
  using enum platform::FittedTo;
  static const std::vector<TableLayout> all{
      {"runs", {"arguments"}, {}, "seconds", 1, {}, runs, command_request, predict_run},
      {"matmul", named("m n k gpu"), named("dtype options"), "time_us", 1e-6, named("m n k"), kernels, kernel_request,
       predict_product},
      {"attention", named("tokens heads head_dim gpu"), named("kernel causal batch options"), "time_us", 1e-6,
       named("causal batch heads tokens head_dim"), kernels, kernel_request, predict_attention},
      {"transformer_training", named("layers hidden gpu"),
       with_hardware("heads seq global_batch family kv_heads ffn vocab tp pp dp micro_batch schedule chunks recompute "
                     "seq_parallel dtype framework"),
       "iter_s", 1, named("layers hidden seq gpu gpus global_batch"), runs, transformer_training_request, predict_run},
      {"diffusion_training", named("model global_batch gpu"),
       with_hardware("resolution micro_batch dtype attention sharding engine"), "iter_s", 1,
       named("model resolution gpu global_batch"), runs, diffusion_training_request, predict_run},
      {"inference_multi_gpu", named("model gpus gpu"),
       with_hardware("resolution steps guidance dtype engine method cfg patch ulysses warmup_steps async_stride"),
       "latency_s", 1, named("model resolution steps guidance gpu engine"), runs, image_request, predict_run},
      {"inference_single_gpu", named("model gpu"), named("resolution images guidance dtype engine stack options"),
       "step_ms", 1e-3, named("model resolution images guidance engine"), runs, step_request, predict_step},
      {"collectives", named("bytes gpus gpu collective"), with_hardware("collective"), "time_us", 1e-6,
       named("gpu bytes collective"), collectives, collective_request, predict_collective},
      {"allreduce", named("bytes gpus gpu"), with_hardware("bytes"), "time_us", 1e-6, named("gpu bytes"), collectives,
       collective_request, predict_collective}};
  return all;
}

std::vector<std::string> columns_of(const TableLayout& layout) {
  std::vector<std::string> columns = layout.known_by;
  columns.push_back(layout.measured_column);
  for (const std::vector<std::string>& more : {named("id set use peak_gib"), layout.optional}) {
    for (const std::string& column : more) {
      if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    }
  }
  return columns;
}

void warn_of_unread_columns(const RunTable& table, const TableLayout& layout) {
  static const std::vector<std::string> for_people = named("note notes comment comments remark source assumed date");
  const std::vector<std::string> read = columns_of(layout);
  for (const std::string& column : table.columns) {
    if (column.empty() || std::ranges::count(read, column) + std::ranges::count(for_people, column) > 0) continue;
    warn(InputError({table.file, table.line}, "left out of every row: " + unknown_name("column", column, read)).what());
  }
}

}  // namespace

std::vector<std::string> known_headings() {
  std::vector<std::string> headings;
  for (const TableLayout& layout : table_layouts()) std::ranges::move(columns_of(layout), std::back_inserter(headings));
  return headings;
}

const TableLayout& layout_of(const RunTable& table) {
  const auto has = [&](const std::string& column) { return std::ranges::count(table.columns, column) > 0; };
  for (const TableLayout& layout : table_layouts()) {
    if (!std::ranges::all_of(layout.known_by, has)) continue;
    warn_of_unread_columns(table, layout);
    return layout;
  }
  throw InputError({table.file, table.line},
                   "these are not the headings of a table of runs; it needs arguments and seconds, or the columns of "
                   "another layout (docs/validation.md)");
}

}  // namespace bubblesim::validate
