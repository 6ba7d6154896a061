#include "study/calibrate/trials.hpp"

#include <numeric>

#include "sim/core/process_pool.hpp"

namespace bubblesim::calibrate {
namespace {

std::vector<double> seconds_under(const Trial& trial, const std::vector<Setting>& settings, Resources& resources) {
  const validate::RunOutcome& run = *trial.run;
  const Request& request = run.request.value();  // NOLINT(bugprone-unchecked-optional-access): it was predicted before.
  resources.trim();
  Engine& engine = resources.engine(request);
  const GpuProfile own = engine.platform().types.front();
  std::vector<double> seconds;
  for (const Setting& setting : settings) {
    GpuProfile profile = own;
    platform::set_constants(setting[trial.gpu], profile);
    engine.set_profile(0, profile);
    seconds.push_back(run.layout->predict(run.row, request, resources).seconds.value_or(0));
  }
  engine.set_profile(0, own);
  return seconds;
}

}  // namespace

std::vector<std::vector<double>> predict_under(const std::vector<Trial>& trials, const std::vector<Setting>& settings,
                                               int jobs) {
  Resources resources;  // Each worker fills its own copy.
  std::vector<std::vector<double>> by_setting(settings.size(), std::vector<double>(trials.size()));
  const auto fail = [&](int trial, const std::string& why) {
    throw InputError(trials[trial].run->row.place(""), "under other constants " + why);
  };
  const auto answer = [&](int trial, Channel& channel) {
    try {
      channel.send(seconds_under(trials[trial], settings, resources), std::string());
    } catch (const std::exception& error) {
      channel.send(std::vector<double>(), std::string(error.what()));
    }
  };
  const auto collect = [&](int trial, Channel& channel) {
    std::vector<double> seconds;
    std::string error;
    channel.receive(seconds, error);
    if (seconds.size() != settings.size()) fail(trial, "it has no prediction: " + error);
    for (std::size_t setting = 0; setting < seconds.size(); ++setting) by_setting[setting][trial] = seconds[setting];
  };
  std::vector<int> all(trials.size());
  std::iota(all.begin(), all.end(), 0);
  run_in_pool(all, jobs,
              {answer, collect, [&](int trial, const std::string& cause) { fail(trial, "the simulation " + cause); }});
  return by_setting;
}

}  // namespace bubblesim::calibrate
