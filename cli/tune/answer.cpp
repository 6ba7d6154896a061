#include "cli/tune/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "cli/frame/progress.hpp"
#include "cli/inputs/platform_options.hpp"
#include "cli/inputs/strategy_options.hpp"
#include "cli/inputs/workload_options.hpp"
#include "cli/training/training_result.hpp"
#include "cli/tune/options.hpp"
#include "planners/search/paper_choice.hpp"

namespace bubblesim {
namespace {

using Choices = std::vector<std::pair<std::string, std::string>>;

/// What the search chose, as options. Those that `run` would choose anyway are left out.
Choices chosen_options(const Settings& settings) {
  Choices chosen{{"pp", std::to_string(settings.pp)}, {"dp", std::to_string(settings.dp)}};
  if (settings.tp > 1) chosen.emplace_back("tp", std::to_string(settings.tp));
  chosen.emplace_back("microbatch-size", std::to_string(settings.microbatch_size));
  if (settings.layout != Settings{}.layout) chosen.emplace_back("layout", name_of(layouts, settings.layout));
  if (settings.recompute) chosen.emplace_back("recompute", name_of(recompute_rules, *settings.recompute));
  return chosen;
}

std::string as_shell_word(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  std::string word = "'";
  for (char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::string rerun_command(const Variant& variant, const Settings& settings) {
  std::string command = "bubblesim run";
  const auto add = [&](const std::string& name, const std::string& value) {
    command += " --" + name + ' ' + as_shell_word(value);
  };
  const auto add_given = [&](const std::vector<OptionGroup>& groups) {
    for (const Option& option : options_in(groups)) {
      const bool unused =
          (option.name == "cuts" && settings.cuts.empty()) || (option.name == "sharding" && !settings.sharding);
      if (unused || option.name == "layout" || option.name == "recompute") continue;
      if (option.value.empty()) {
        command += variant.options.enabled(option.name) ? " --" + option.name : "";
      } else {
        for (const Options::Value& value : variant.options.all(option.name)) add(option.name, value.text);
      }
    }
  };
  add_given({workload_options(), platform_options()});
  add("global-batch", std::to_string(tuning_batch(variant.options)));
  add("strategy", variant.strategy);
  for (const auto& [name, value] : chosen_options(settings)) add(name, value);
  add_given({strategy_options()});
  return command;
}

Result tuned_result(const Variant& variant, const Candidate& candidate, Planned planned) {
  // A plan that adapted by recomputing nothing is shown as that.
  Job job = candidate.job;
  if (planned.plan.recompute.empty() && job.settings.recompute == RecomputeRule::adaptive &&
      !variant.options.has("recompute")) {
    job.settings.recompute = RecomputeRule::none;
    const Outcome<Planned> plain = make_plan(*candidate.strategy, job);
    if (plain && plain->plan == planned.plan) {
      planned = *plain;
    } else {
      job.settings.recompute = RecomputeRule::adaptive;
    }
  }
  std::string label = variant.label;
  for (const auto& [name, value] : chosen_options(job.settings)) {
    const std::string choice = fmt::format(":{}={}", name, value);
    if (value != "none" && (variant.label + ':').find(choice + ':') == std::string::npos) label += choice;
  }
  Result result = training_result({variant.strategy, label, given_inputs(variant.options)}, std::move(planned),
                                  job.workload, job.engine);
  result.fields["rerun"] = rerun_command(variant, job.settings);
  return result;
}

/// For a strategy that had no plan at all.
Result unplanned_result(const Variant& variant, const Contender& contender, std::string reason) {
  Settings settings = contender.settings;
  settings.pp = contender.pp.value_or(1);
  settings.dp = contender.dp.value_or(1);
  settings.tp = contender.tp.value_or(1);
  settings.microbatch_size = contender.microbatch_size.value_or(1);
  settings.microbatches = tuning_batch(variant.options) / settings.dp / settings.microbatch_size;
  if (const Outcome<Workload>& workload = contender.workload(settings.tp); reason.empty() && !workload)
    reason = workload.why().reason;
  if (reason.empty()) reason = "no degrees suit it, given those that are fixed and the global batch";
  Result result =
      infeasible_result({variant.strategy, variant.label, given_inputs(variant.options)}, settings, {reason});
  result.fields["rerun"] = nullptr;
  return result;
}

/// A plan shares the rank of the fastest plan that it ties with.
void add_ranks(std::vector<Result>& results) {
  const auto seconds = [&](std::size_t index) { return results[index].fields.at("iteration_seconds").get<double>(); };
  std::size_t leader = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    Json& fields = results[index].fields;
    fields["rank"] = nullptr;
    fields["tie"] = false;
    if (!results[index].ok()) continue;
    if (seconds(index) >= seconds(leader) * (1 + tie_margin)) leader = index;
    fields["rank"] = leader + 1;
    if (leader != index) fields["tie"] = results[leader].fields["tie"] = true;
  }
}

Json counts_json(const SearchCounts& counts) {
  return {{"candidates", counts.candidates()},
          {"simulated", counts.simulated},
          {"pruned", counts.pruned()},
          {"pruned_by_time", counts.pruned_by_time},
          {"pruned_by_memory", counts.pruned_by_memory},
          {"infeasible", counts.infeasible},
          {"untried", counts.untried}};
}

void add_paper_choice(Tuning& tuning, const std::vector<Variant>& variants, const std::vector<Candidate>& candidates) {
  const auto variant = std::ranges::find(variants, "pulse", &Variant::strategy);
  tuning.asked_paper = variant != variants.end();
  const std::optional<int> choice =
      tuning.asked_paper ? paper_choice(candidates, static_cast<int>(variant - variants.begin())) : std::nullopt;
  if (!choice) return;
  Candidate candidate = candidates[*choice];
  if (!variant->options.has("recompute")) candidate.job.settings.recompute = RecomputeRule::none;
  if (Outcome<Planned> planned = make_plan(*candidate.strategy, candidate.job))
    tuning.paper_choice = tuned_result(*variant, candidate, std::move(*planned));
}

Tuning tune_as_requested(const Options& options, Resources& resources, const SearchRequest& request) {
  const std::vector<Variant> variants = tuning_variants(options);
  std::vector<Contender> contenders;
  contenders.reserve(variants.size());
  for (const Variant& variant : variants) contenders.push_back(contender_for(variant, resources));
  const std::vector<Candidate> candidates = list_candidates(contenders, tuning_batch(options));
  SearchOutcome outcome = search_candidates(candidates, request);

  Tuning tuning{.counts = outcome.counts,
                .error = outcome.error,
                .unproved_ranks = !request.exhaustive && request.runners_up > request.top};
  for (Finding& finding : outcome.findings) {
    const Candidate& candidate = candidates[finding.candidate];
    tuning.results.push_back(tuned_result(variants[candidate.contender], candidate, std::move(finding.planned)));
  }
  if (tuning.results.empty()) {
    if (!outcome.error.empty()) throw InputError(outcome.error);
    outcome.refusals.resize(variants.size());
    for (std::size_t index = 0; index < variants.size(); ++index)
      tuning.results.push_back(unplanned_result(variants[index], contenders[index], outcome.refusals[index]));
  }
  if (request.baselines && contenders.front().named) add_paper_choice(tuning, variants, candidates);
  return tuning;
}

}  // namespace

Tuning answer_tuning(const Options& options, Resources& resources) {
  SearchRequest request = search_request(options);
  StatusLine status;
  request.watcher = [&status, tried = 0](const Candidate& candidate) mutable {
    const Settings& s = candidate.job.settings;
    status.show(fmt::format("Trying plan {}: {} at pp {}, dp {}, tp {}, size {}", ++tried, candidate.strategy->name,
                            s.pp, s.dp, s.tp, s.microbatch_size));
  };
  Tuning tuning = tune_as_requested(options, resources, request);
  add_ranks(tuning.results);
  return tuning;
}

Result best_tuned(const Options& options, Resources& resources) {
  SearchRequest request = search_request(options);
  request.top = 1;
  request.runners_up = 0;
  request.baselines = false;
  Tuning tuning = tune_as_requested(options, resources, request);
  tuning.results.front().fields["search"] = counts_json(tuning.counts);
  return std::move(tuning.results.front());
}

Json tuning_document(const Tuning& tuning) {
  Json document = results_document(tuning.results);
  document["search"] = counts_json(tuning.counts);
  if (tuning.asked_paper) document["paper_choice"] = tuning.paper_choice ? tuning.paper_choice->fields : Json();
  return document;
}

}  // namespace bubblesim
