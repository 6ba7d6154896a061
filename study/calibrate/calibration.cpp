#include "study/calibrate/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "study/calibrate/fitted_rows.hpp"
#include "study/calibrate/trials.hpp"

namespace bubblesim::calibrate {
namespace {

using platform::Constant;
using platform::ConstantValues;
using platform::FittedTo;
using platform::Stack;

/// A GPU type, as stacks name it.
struct GpuEntry {
  std::string name;
  GpuProfile profile;     ///< Under the stack that the fit starts from.
  ConstantValues listed;  ///< What the new stack takes over from that one.
  int runs = 0;           ///< To fit to.
};

bool lists(const ConstantValues& values, const Constant* constant) {
  return std::ranges::count(values, constant, &platform::ConstantValue::constant) > 0;
}

/// Fits some GPU types together.
class StackFit {
 public:
  StackFit(std::vector<GpuEntry> gpus, const std::vector<const FittedRow*>& rows, FittedTo kind,
           const CalibrationRequest& request)
      : gpus_(std::move(gpus)), request_(request), kind_(kind) {
    for (const FittedRow* row : rows) {
      const auto gpu = static_cast<int>(std::ranges::find(gpus_, row->gpu, &GpuEntry::name) - gpus_.begin());
      (row->run.use == validate::Use::held_out ? held_out_ : fitted_).push_back({&row->run, gpu});
    }
    for (const Constant& constant : platform::constants()) {
      const bool asked = request.constants.empty() || std::ranges::count(request.constants, &constant) > 0;
      // A constant of 0 turns something off, and no factor moves it.
      const auto is_off = [&](const GpuEntry& gpu) { return gpu.runs > 0 && start(gpu, constant) <= 0; };
      if (constant.fitted_to == kind && asked && std::ranges::none_of(gpus_, is_off)) constants_.push_back(&constant);
    }
  }

  void add_to(Calibration& calibration) const {
    const Solution solution = solve(problem());
    Setting written = setting(solution.moves, solution.findings);
    for (std::size_t index = 0; index < gpus_.size(); ++index) {
      for (auto& [constant, value] : written[index]) value = constant->parse(constant->text(value), {});
      add_entry(gpus_[index], written[index], solution.findings, calibration);
    }
    for (const std::vector<Trial>* trials : {&fitted_, &held_out_}) {
      const std::vector<double> after = predict_under(*trials, {written}, request_.jobs).front();
      if (trials == &fitted_ && kind_ == FittedTo::runs) add_evidence(after, calibration);
      for (std::size_t index = 0; index < after.size(); ++index) {
        const validate::RunOutcome& run = *(*trials)[index].run;
        calibration.runs.push_back({run.row.text("id"), trials == &held_out_, run.seconds.value_or(0),
                                    run.predicted.seconds.value_or(0), after[index]});
      }
    }
  }

 private:
  bool starts_afresh(const GpuEntry& gpu, const Constant& constant) const {
    return request_.afresh && !lists(gpu.listed, &constant);
  }

  double start(const GpuEntry& gpu, const Constant& constant) const {
    return starts_afresh(gpu, constant) ? constant.prior.estimate : constant.in(gpu.profile);
  }

  /// With `findings`, it leaves out what the profiles have already.
  Setting setting(const Moves& moves, const std::vector<Finding>& findings = {}) const {
    Setting values(gpus_.size());
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
      for (std::size_t index = 0; index < constants_.size(); ++index) {
        const Constant& constant = *constants_[index];
        const bool changed = findings.empty() ? moves[gpu][index] != 0 : findings[index] == Finding::moved;
        if (changed || starts_afresh(gpus_[gpu], constant))
          values[gpu].push_back({&constant, start(gpus_[gpu], constant) * std::exp(moves[gpu][index])});
      }
    }
    return values;
  }

  Unknown unknown_for(const Constant& constant) const {
    Unknown unknown{constant.prior.spread, constant.prior.between_gpus, constant.prior.preference};
    for (const GpuEntry& gpu : gpus_) {
      const double from = start(gpu, constant);
      unknown.least.push_back(from > 0 ? std::min(0.0, std::log(constant.prior.least / from)) : -HUGE_VAL);
      unknown.most.push_back(from > 0 ? std::max(0.0, std::log(constant.prior.most / from)) : HUGE_VAL);
      unknown.counts = unknown.counts && !lists(gpu.listed, &constant) && !request_.afresh;
    }
    return unknown;
  }

  FitProblem problem() const {
    std::set<const Constant*> listed;
    for (const GpuEntry& gpu : gpus_) {
      for (const platform::ConstantValue& given : gpu.listed) {
        if (given.constant->fitted_to == FittedTo::runs) listed.insert(given.constant);
      }
    }
    // Whole runs of one source on one GPU type share most of their errors, so each further one says less.
    std::map<std::pair<std::string, int>, double> alike;
    for (const Trial& trial : fitted_) ++alike[{trial.run->set, trial.gpu}];
    const bool software = kind_ == FittedTo::runs;
    return {.gpus = static_cast<int>(gpus_.size()),
            .unknowns = transformed(constants_, [&](const Constant* constant) { return unknown_for(*constant); }),
            .observations = transformed(
                fitted_,
                [&](const Trial& trial) {
                  return Observation{trial.gpu, software ? 1 / std::sqrt(alike.at({trial.run->set, trial.gpu})) : 1};
                }),
            .most_moved =
                static_cast<int>(software ? most_software_constants - std::ssize(listed) : std::ssize(constants_)),
            .errors = [this](const std::vector<Moves>& moves) { return errors(moves); }};
  }

  std::vector<std::vector<double>> errors(const std::vector<Moves>& moves) const {
    auto times =
        predict_under(fitted_, transformed(moves, [&](const Moves& one) { return setting(one); }), request_.jobs);
    for (std::vector<double>& seconds : times) {
      for (std::size_t run = 0; run < seconds.size(); ++run)
        seconds[run] = std::log(seconds[run] / fitted_[run].run->seconds.value_or(1));
    }
    return times;
  }

  void add_entry(const GpuEntry& gpu, ConstantValues values, const std::vector<Finding>& findings,
                 Calibration& calibration) const {
    GpuProfile after = gpu.profile;
    platform::set_constants(values, after);
    for (std::size_t index = 0; index < constants_.size() && gpu.runs > 0; ++index) {
      const Constant& constant = *constants_[index];
      const double value = constant.in(after);
      const bool at_bound = value < 1.01 * constant.prior.least || value > 0.99 * constant.prior.most;
      calibration.changes.push_back({gpu.name, &constant, findings[index], start(gpu, constant), value,
                                     findings[index] == Finding::moved && at_bound});
    }
    for (const platform::ConstantValue& given : gpu.listed) {
      if (!lists(values, given.constant)) values.push_back(given);
    }
    std::ranges::sort(values, {}, &platform::ConstantValue::constant);
    calibration.stack.gpus[gpu.name] = std::move(values);
  }

  /// `after` are the fitted runs' new predictions.
  void add_evidence(const std::vector<double>& after, Calibration& calibration) const {
    for (int index = 0; index < std::ssize(gpus_); ++index) {
      const GpuEntry& gpu = gpus_[index];
      if (gpu.runs == 0) continue;
      std::map<std::string, int>& kinds = calibration.stack.runs[gpu.name] = {};
      double square = std::pow(guessed_move(calibration, gpu.name) / 2, 2);
      for (std::size_t run = 0; run < after.size(); ++run) {
        if (fitted_[run].gpu != index) continue;
        ++kinds[fitted_[run].run->predicted.kind];
        square += std::pow(std::log(after[run] / fitted_[run].run->seconds.value_or(1)), 2) / gpu.runs;
      }
      calibration.stack.misfit[gpu.name] = std::sqrt(square);
    }
  }

  std::vector<GpuEntry> gpus_;
  const CalibrationRequest& request_;
  FittedTo kind_;
  std::vector<const Constant*> constants_;
  std::vector<Trial> fitted_, held_out_;
};

/// The types that have rows, and with `all` also those that a stack tells apart, so that what the rows show carries
/// over. A type that an earlier calibration has runs of stays as it is.
std::vector<GpuEntry> gpu_entries(const FittedRows& table, const Stack& start, bool all) {
  std::map<std::string, GpuEntry> entries;
  for (const FittedRow& row : table.rows) {
    GpuEntry& entry = entries.try_emplace(row.gpu, GpuEntry{row.gpu, row.profile}).first->second;
    entry.runs += row.run.use == validate::Use::held_out ? 0 : 1;
  }
  const Stack usual = platform::load_stack(default_stack);
  const Stack base = start.base.empty() ? Stack{} : platform::load_stack(start.base);
  for (const Stack* stack : {&usual, &base, &start}) {
    for (const auto& known : stack->gpus) {
      if ((!all && stack != &start) || entries.contains(known.first) || start.runs.contains(known.first)) continue;
      GpuProfile profile{.name = known.first, .measured_as = {known.first}};
      for (const Stack* applied : {&usual, &base, &start}) {
        if (const ConstantValues* values = applied->entry_for(profile.measured_as))
          platform::set_constants(*values, profile);
      }
      entries.emplace(known.first, GpuEntry{known.first, profile});
    }
  }
  return transformed(entries, [&](const auto& named) {
    GpuEntry entry = named.second;
    if (const ConstantValues* own = start.entry_for(entry.profile.measured_as)) entry.listed = *own;
    return entry;
  });
}

/// What the new stack starts as: a copy of a file, or an empty one on top of a built-in stack.
Stack first_draft(const std::string& start, const Place& place) {
  Stack stack = platform::load_stack(start, place);
  if (stack.name.empty()) return stack;
  return {.description = stack.description + ", calibrated",
          .base = stack.name == default_stack ? "" : stack.name,
          .flags = stack.flags};
}

}  // namespace

double guessed_move(const Calibration& calibration, const std::string& gpu) {
  double move = 0;
  bool confounded = false;
  for (const ConstantChange& change : calibration.changes) {
    if (change.gpu != gpu) continue;
    if (change.constant->name == "kernel_factor") move = std::abs(std::log(change.after / change.before));
    if (change.constant->name == "launch_time") confounded = change.finding == Finding::confounded;
  }
  return confounded ? move : 0;
}

Calibration calibrate(std::vector<validate::RunOutcome> runs, const CalibrationRequest& request) {
  const FittedRows table = fitted_rows(std::move(runs), request.stack, request.stack_place, request.jobs);
  const bool software = table.kind == FittedTo::runs;
  for (const Constant* constant : request.constants) {
    if (constant->fitted_to != table.kind)
      throw InputError({.key = "--constants"},
                       fmt::format("such rows say nothing about {}; leave it out", constant->name));
  }
  if (software && request.afresh &&
      (request.constants.empty() || std::ssize(request.constants) > most_software_constants))
    throw InputError({.key = "--afresh"}, fmt::format("name at most {} with --constants", most_software_constants));

  Calibration calibration{table.stack, first_draft(table.stack, request.stack_place)};
  const std::vector<GpuEntry> gpus = gpu_entries(table, calibration.stack, software);
  std::vector<const FittedRow*> rows = transformed(table.rows, [](const FittedRow& row) { return &row; });
  if (software) {
    StackFit(gpus, rows, table.kind, request).add_to(calibration);
    return calibration;
  }
  calibration.stack.bare_kernels = true;
  // One chip's kernels say nothing about another's.
  for (const GpuEntry& gpu : gpus) {
    std::vector<const FittedRow*> own = rows;
    std::erase_if(own, [&](const FittedRow* row) { return row->gpu != gpu.name; });
    if (gpu.runs > 0) StackFit({gpu}, own, table.kind, request).add_to(calibration);
  }
  calibration.stack.gpus.try_emplace(platform::other_gpus);
  return calibration;
}

}  // namespace bubblesim::calibrate
