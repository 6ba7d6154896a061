#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "planners/inference/settings.hpp"
#include "planners/settings.hpp"
#include "sim/models/request.hpp"
#include "sim/platform/generator.hpp"
#include "sim/platform/platform.hpp"
#include "study/request/options.hpp"

namespace bubblesim::inline request {

struct PlatformRequest {
  std::optional<std::string> source;  ///< A preset or an XML file.
  /// Stands in for a missing source, if it names a GPU. Resources tells two apart only by the options given.
  platform::ClusterSpec cluster;
  std::vector<LinkOverride> links;
  std::optional<std::string> stack;
  CollectiveModel collectives = CollectiveModel::nccl;
  std::vector<std::string> leave_out;  ///< Globs of hosts and nodes.
  std::optional<double> price;         ///< Of a GPU-hour.
};

enum class Objective : std::uint8_t { time, cost };
constexpr std::array<Named<Objective>, 2> objectives{{{"time", Objective::time}, {"cost", Objective::cost}}};

/// Which of a cluster's GPUs are paid for.
enum class Charge : std::uint8_t { used, all };
constexpr std::array<Named<Charge>, 2> charges{{{"used", Charge::used}, {"all", Charge::all}}};

/// A NIC's rate, or a multiple of the rate that it has.
struct FasterNic {
  double amount = 0;
  bool is_factor = false;
};

/// The parallel degrees and the batch. What is empty gets a default, or is searched.
struct Degrees {
  std::optional<int> pp, dp, tp, microbatch_size, microbatches;
  std::optional<std::int64_t> global_batch;
  std::optional<int> cp, ring;
};

/// One item of a list of strategies.
struct Variant {
  std::string strategy;
  std::string label;  ///< As written: "1f1b:skips=direct".
  Options overrides;  ///< What follows its colons, which holds for this strategy alone.
};

/// A question for `run`, `compare`, `tune` or `infer`. Fill it through `read` and `set`, which also keep `given`.
struct Request {
  WorkloadRequest workload;
  PlatformRequest platform;
  std::optional<std::string> strategies;  ///< One, or a list with commas.
  Variant variant;                        ///< Which of them this is about, after `per_strategy`.

  Degrees degrees;
  Settings training;                          ///< Its own degrees and batch are not read.
  std::optional<std::string> plan, schedule;  ///< Files.

  std::optional<double> samples;  ///< Of the whole run.
  std::optional<Charge> charge;

  std::optional<int> top, auto_tries;
  bool exhaustive = false;
  std::optional<Objective> objective;
  std::optional<double> deadline;  ///< In seconds.
  std::optional<FasterNic> faster_nic;

  inference::planning::InferenceSettings inference;  ///< Its GPUs per image and its curve come from the next two.
  std::optional<int> gpus;                           ///< In all.
  std::optional<std::string> discrepancy;            ///< A file.

  /// Which options were given, where and in what words: for errors, and for results that repeat the question.
  Options given;
  std::vector<std::string> implied;  ///< Those of `given` that only the stack gave.

  bool has(const std::string& option) const { return given.has(option); }
  Place place(const std::string& option) const { return given.place(option); }

  /// Gives an option a user's text. Throws InputError for a bad value.
  void read(const Option& option, std::string text, Place from = {});
  template <class Part, class Member>
  void read(Member Part::*member, std::string text, Place from = {}) {
    read(option_of(&(part<Part>(*this).*member)), std::move(text), std::move(from));
  }

  /// Gives an option a value: `set(&Degrees::pp, 4)`. `spelling` replaces the usual way to write it.
  /// Throws InputError for a whole number that is out of the option's range.
  template <class Part, class Member, class Value>
  void set(Member Part::*member, Value value, const Place& from = {}, const std::string& spelling = {}) {
    record(option_of(&(part<Part>(*this).*member = std::move(value))), from, spelling);
  }

  /// The request itself, or its member of that type.
  template <class Part, class Self>
  static auto& part(Self& self) {
    return std::get<std::conditional_t<std::is_const_v<Self>, const Part&, Part&>>(std::tie(
        self, self.workload, self.platform, self.platform.cluster, self.degrees, self.training, self.inference));
  }

 private:
  const Option& option_of(const void* member) const;
  void record(const Option& option, const Place& from, const std::string& spelling);
};

/// Parses those of `options` that `groups` declare, and adds those that the stack implies. Throws InputError for a bad
/// value.
Request read_request(const Options& options, const std::vector<OptionGroup>& groups);

/// A list such as "gpipe,1f1b:skips=direct". Each strategy is one of `known`, and each override one of `overridable`.
std::vector<Variant> parse_variants(const std::string& list, const Place& place, const std::vector<std::string>& known,
                                    const std::vector<OptionGroup>& overridable);

/// The request for each strategy that it names, or else for each of the list `fallback`, with the overrides applied.
std::vector<Request> per_strategy(const Request& request, const std::string& fallback,
                                  const std::vector<std::string>& known, const std::vector<OptionGroup>& overridable);

}  // namespace bubblesim::inline request
