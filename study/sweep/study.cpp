#include "study/sweep/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "planners/inference/strategies.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/yaml.hpp"
#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"
#include "study/sweep/offers.hpp"

namespace bubblesim::sweep {
namespace {

const Option* declared_option(Question question, const std::string& name) {
  return find_option(question_options(question), name);
}

/// Whether a map can be the option's own value, as in `set: {depth: 24}`.
bool takes_map(const Option& option) { return option.repeats && option.value.find('=') != std::string::npos; }

/// Whether only `run` or `tune` has this key.
bool speaks_of_training(const Yaml& entry) {
  const std::string& key = entry.place().key;
  return declared_option(Question::tune, key) != nullptr && declared_option(Question::infer, key) == nullptr;
}

/// Whether only `infer` has this key, or the strategy that it names.
bool speaks_of_inference(const Yaml& entry) {
  const std::string& key = entry.place().key;
  if (!names_strategies(key))
    return declared_option(Question::infer, key) != nullptr && declared_option(Question::run, key) == nullptr;
  const std::vector<std::string> known = names_in(inference::planning::inference_strategies());
  return std::ranges::any_of(entry.one_or_list(), [&](const Yaml& item) {
    return !item.is_map() && !item.is_list() && std::ranges::count(known, lowercase(split(item.text(), ":,")[0])) > 0;
  });
}

Question question_of(const Yaml& root) {
  if (const auto command = root.find("command")) {
    const std::string name = lowercase(command->text());
    return name == "compare" ? Question::run : row_named(questions, name, "command", command->place()).value;
  }
  std::vector<Yaml> entries = root.entries(), freely_named;
  if (const auto grid = root.find("grid")) {
    for (const Yaml& axis : grid->entries()) {
      (std::ranges::all_of(axis.one_or_list(), &Yaml::is_map) ? freely_named : entries).push_back(axis);
      for (const Yaml& value : axis.one_or_list()) {
        if (value.is_map() && !names_strategies(axis.place().key))
          std::ranges::copy(value.entries(), std::back_inserter(entries));
      }
    }
  }
  const std::optional<Yaml> offers = root.find("offers");
  for (const Yaml& offer : offers ? offers->list() : std::vector<Yaml>())
    std::ranges::copy(offer.entries(), std::back_inserter(entries));
  const auto of_inference = std::ranges::find_if(entries, speaks_of_inference);
  const auto of_training = std::ranges::find_if(entries, speaks_of_training);
  if (of_inference != entries.end() && of_training != entries.end()) {
    const Place& training = of_training->place();
    of_inference->fail(fmt::format(
        "is for inference, and {} on line {} is for training; drop one{}", in_quotes(training.key), training.line,
        of_inference->place().key == "gpus" ? ", and give a cluster's size as 'nodes' and 'gpus-per-node'" : ""));
  }
  // An axis of maps may have any name, so that name counts only where no flag settles the question.
  if (of_inference != entries.end() ||
      (of_training == entries.end() && std::ranges::any_of(freely_named, speaks_of_inference)))
    return Question::infer;
  return offers ? Question::tune : Question::run;
}

/// Adds the option that a key gives. The word `default` gives none.
void read_option(const Option& option, const Yaml& value, Options& into) {
  const std::string& name = option.name;
  if (value.is_map() && takes_map(option)) {
    for (const Yaml& entry : value.entries()) {
      into.add(name, entry.place().key + '=' + entry.text(), {entry.place().file, entry.place().line, name});
    }
  } else if (!value.is_list()) {
    if (value.text() != "default") into.add(name, value.text(), value.place());
  } else if (option.repeats) {
    for (const Yaml& item : value.list()) read_option(option, item, into);
  } else if (option.value.ends_with("...")) {
    into.add(name, join(transformed(value.list(), &Yaml::text), ","), value.place());
  } else {
    value.fail("takes one value; to try several, list them under 'grid:'");
  }
}

std::string option_text(const Options& options, const std::string& name) {
  return options.has(name) ? join(options.texts(name), " ") : "default";
}

/// A map sets several options at once, and may have a `name` to be shown by.
Axis::Value read_joint_value(const Yaml& map, Question question) {
  std::vector<std::string> keys = names_in(options_in(question_options(question)));
  keys.emplace_back("name");
  map.allow_keys(keys);
  Axis::Value value;
  std::vector<std::string> parts;
  for (const Yaml& entry : map.entries()) {
    const std::string& key = entry.place().key;
    if (key == "name") continue;
    read_option(*declared_option(question, key), entry, value.options);
    parts.push_back(key + '=' + option_text(value.options, key));
  }
  const auto name = map.find("name");
  value.text = name ? name->text() : parts.empty() ? "default" : join(parts, " ");
  return value;
}

Axis read_axis(const Yaml& entry, Question question) {
  Axis axis{entry.place().key};
  const Option* option = declared_option(question, axis.name);
  std::set<std::string> seen;
  for (const Yaml& item : entry.one_or_list()) {
    if (item.is_map() && (option == nullptr || !takes_map(*option))) {
      axis.values.push_back(read_joint_value(item, question));
    } else if (option == nullptr) {
      throw InputError({entry.place().file, entry.place().line},
                       unknown_name("key", axis.name, names_in(options_in(question_options(question)))));
    } else {
      Axis::Value& value = axis.values.emplace_back();
      read_option(*option, item, value.options);
      value.text = option_text(value.options, axis.name);
    }
    if (!seen.insert(axis.values.back().text).second)
      item.fail(in_quotes(axis.values.back().text) + " is listed twice; keep one");
  }
  if (axis.values.empty()) entry.fail("the axis has no values; list at least one");
  return axis;
}

/// The offers, if there are any, and then the grid's.
void read_axes(const Yaml& root, Study& study) {
  const std::optional<Yaml> offers = root.find("offers"), grid = root.find("grid");
  if (offers) {
    for (const Yaml& offer : offers->list()) std::ignore = offer.entries();  // Refuses what is no map.
    study.axes.push_back({.name = "offer", .values = read_axis(*offers, study.question).values, .lists_offers = true});
  }
  for (const Yaml& entry : grid ? grid->entries() : std::vector<Yaml>()) {
    if (offers && entry.place().key == "offer") entry.fail("is the name of the axis of 'offers'; choose another");
    study.axes.push_back(read_axis(entry, study.question));
  }
  std::map<std::string, std::string> owners;
  for (const Axis& axis : study.axes) {
    for (const Axis::Value& value : axis.values) {
      for (const auto& [name, text, place] : value.options) {
        const std::string& owner = owners.try_emplace(name, axis.name).first->second;
        if (owner == axis.name || declared_option(study.question, name)->repeats) continue;
        throw InputError(place, fmt::format("the axis {} sets this too; keep it in one axis", in_quotes(owner)));
      }
    }
  }
}

/// Whether `holds` for the fixed options or for those of any value of an axis.
template <class Predicate>
bool any_options(const Study& study, const Predicate& holds) {
  return holds(study.fixed) || std::ranges::any_of(study.axes, [&](const Axis& axis) {
           return std::ranges::any_of(axis.values, holds, &Axis::Value::options);
         });
}

/// Outside a search a row is one strategy, so a list of them becomes the last axis.
void spread_strategies(Study& study) {
  const auto tuned = [](const Options& options) { return options.text("strategy") == tuned_strategy; };
  if (study.question == Question::run && tuned(study.fixed)) {
    study.question = Question::tune;
    study.fixed.erase("strategy");
  }
  if (study.question == Question::tune || any_options(study, tuned)) return;

  const std::string key = study.fixed.has("strategies") ? "strategies" : "strategy";
  const Place place = study.fixed.place(key);
  std::vector<std::string> listed = split(study.fixed.text(key).value_or(""), ",");
  const bool named = study.fixed.has(key);
  if (study.question == Question::infer && !named) listed = names_in(inference::planning::inference_strategies());
  if (listed.size() < 2) return;
  study.fixed.erase(key);
  if (any_options(study, [](const Options& options) { return options.has("strategy") || options.has("strategies"); })) {
    if (!named) return;
    throw InputError(place, "the study names strategies in two places; keep one");
  }
  Axis& axis = study.axes.emplace_back(Axis{"strategy"});
  for (const std::string& strategy : listed)
    axis.values.emplace_back(Axis::Value{strategy}).options.add("strategy", strategy, place);
}

int count_points(const Study& study, const Place& place) {
  double points = 1;
  for (const Axis& axis : study.axes) points *= static_cast<double>(axis.values.size());
  if (points <= limits::sweep_points) return static_cast<int>(points);
  throw InputError(place, fmt::format("{:.0f} points are over the limit of {}; use fewer values, or split the study",
                                      points, limits::sweep_points));
}

void require_inputs(const Study& study, const Yaml& root) {
  const auto gives = [&](const char* name) {
    return any_options(study, [&](const Options& options) { return options.has(name) || options.has("plan"); });
  };
  if (!gives("workload")) root.fail("'workload' is missing; add it ('bubblesim workload' lists the presets)");
  if (!gives("platform") && !any_options(study, has_cluster_options))
    root.fail("'platform' is missing; add it, or 'gpu' ('bubblesim platform' lists the presets and the GPUs)");
}

Objective objective_of(const Yaml& root, const Study& study) {
  if (const auto named = study.fixed.text("objective"))
    return row_named(objectives, lowercase(*named), "value", study.fixed.place("objective")).value;
  return root.find("offers") || study.fixed.has("deadline") ? Objective::cost : Objective::time;
}

/// What the points run on, for a study without a name.
std::string platforms_text(const Study& study) {
  if (study.compares_offers()) return counted(std::ssize(study.axes.front().values), "offer");
  if (!study.fixed.has("gpu")) return study.fixed.text("platform").value_or("several platforms");
  const auto varied = [&](const auto& holds) {
    return any_options(study, [&](const Options& options) { return &options != &study.fixed && holds(options); });
  };
  if (varied([](const Options& options) { return options.has("gpu"); })) return "several platforms";
  if (varied(has_cluster_options)) return "clusters of " + study.fixed.required("gpu");
  return cluster_name(read_request(study.fixed, cluster_groups()));
}

}  // namespace

const std::vector<OptionGroup>& question_options(Question question) {
  return question == Question::run    ? sweep_run_groups()
         : question == Question::tune ? tuning_groups()
                                      : inference_groups();
}

Study parse_study(const std::string& text, const std::string& file) {
  const Yaml root = Yaml::parse(text, file);
  root.format(1);
  Study study{.folder = std::filesystem::path(file).parent_path().string(), .question = question_of(root)};
  std::vector<std::string> keys{"format", "name", "command", "offers", "grid"};
  std::ranges::copy(names_in(options_in(question_options(study.question))), std::back_inserter(keys));
  root.allow_keys(keys);
  for (const Yaml& entry : root.entries()) {
    if (const Option* option = declared_option(study.question, entry.place().key))
      read_option(*option, entry, study.fixed);
  }
  read_axes(root, study);
  spread_strategies(study);
  study.objective = objective_of(root, study);
  if (root.find("offers")) complete_offers(root, study);
  study.points = count_points(study, root.find("grid").value_or(root).place());
  require_inputs(study, root);
  const auto name = root.find("name");
  study.name = name
                   ? name->text()
                   : fmt::format("{} on {}", study.fixed.text("workload").value_or("Workloads"), platforms_text(study));
  return study;
}

std::vector<int> point_coordinates(const std::vector<Axis>& axes, int point) {
  std::vector<int> coordinates(axes.size());
  for (std::size_t axis = coordinates.size(); axis-- > 0;) {
    const auto size = static_cast<int>(axes[axis].values.size());
    coordinates[axis] = point % size;
    point /= size;
  }
  return coordinates;
}

std::vector<std::string> point_texts(const std::vector<Axis>& axes, const std::vector<int>& coordinates) {
  std::vector<std::string> texts(axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) texts[axis] = axes[axis].values[coordinates[axis]].text;
  return texts;
}

Options point_options(const Study& study, int point) {
  Options options;
  const auto apply = [&](const Options& given) {
    for (const auto& [name, text, place] : given) options.give(*declared_option(study.question, name), text);
  };
  apply(study.fixed);
  const std::vector<int> coordinates = point_coordinates(study.axes, point);
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis)
    apply(study.axes[axis].values[coordinates[axis]].options);
  return options;
}

}  // namespace bubblesim::sweep
