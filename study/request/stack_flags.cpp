#include "study/request/stack_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "sim/core/files.hpp"
#include "sim/models/load.hpp"
#include "sim/plan/plan_file.hpp"
#include "sim/platform/profile_file.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::inline request {
namespace {

template <auto member>
void restore_default(WorkloadRequest& workload) {
  workload.*member = WorkloadRequest{}.*member;
}

/// The flags that a stack may set, and how to take each back. Every config accepts them, on any GPU.
constexpr Named<void (*)(WorkloadRequest&)> impliable_flags[] = {
    {"kernels", restore_default<&WorkloadRequest::kernels>},
    {"attention", restore_default<&WorkloadRequest::attention>},
    {"scatter-gather", restore_default<&WorkloadRequest::scatter_gather>},
    {"gradient-precision", restore_default<&WorkloadRequest::gradient_precision>}};

}  // namespace

Options flags_of_stack(const std::string& name_or_path) {
  const std::optional<Yaml> flags = platform::stack_flags(name_or_path);
  Request request;
  if (!flags) return request.given;
  for (const Yaml& flag : flags->entries()) {
    std::string name = flag.place().key;
    std::ranges::replace(name, '_', '-');
    row_named(impliable_flags, name, "flag of a stack", flag.place());
    request.read(*find_option(input_groups(), name), flag.text(), flag.place());
  }
  return request.given;
}

void imply_stack_flags(Request& request, const std::vector<OptionGroup>& groups) {
  for (const std::string& name : std::exchange(request.implied, {})) {
    request.given.erase(name);
    row_named(impliable_flags, name, "flag of a stack", {}).value(request.workload);
  }
  if (!request.platform.stack || !request.has("workload")) return;
  const Options flags = flags_of_stack(*request.platform.stack);
  if (flags.begin() == flags.end() || names_a_trace(request.workload.source)) return;
  for (const auto& [name, text, place] : flags) {
    const Option* option = find_option(groups, name);
    if (option == nullptr || request.has(name)) continue;
    request.read(*option, text, place);
    request.implied.push_back(name);
  }
}

void warn_of_stack_flags_left_out(const Request& request) {
  std::error_code ignored;
  if (!request.plan || !request.platform.stack || !std::filesystem::is_regular_file(*request.plan, ignored)) return;
  const plan::PlanFile saved(read_text(*request.plan), *request.plan);
  std::vector<std::string> missing;
  for (const Given& flag : flags_of_stack(*request.platform.stack)) {
    if (!request.has(flag.name) && !saved.inputs().contains(flag.name))
      missing.push_back(fmt::format("--{}={}", flag.name, flag.text));
  }
  if (missing.empty()) return;
  warn_once(
      fmt::format("a saved plan keeps its operations, but the stack {} was fitted with {}; unless the workload is "
                  "a trace, add that",
                  in_quotes(*request.platform.stack), join(missing, " ")));
}

}  // namespace bubblesim::inline request
