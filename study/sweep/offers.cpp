#include "study/sweep/offers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/units.hpp"

namespace bubblesim::sweep {
namespace {

/// Whether every point with this offer has the option.
bool always_gives(const Study& study, const Axis::Value& offer, const std::string& option) {
  const auto has = [&](const Axis::Value& value) { return value.options.has(option); };
  return study.fixed.has(option) || has(offer) ||
         std::any_of(study.axes.begin() + 1, study.axes.end(),
                     [&](const Axis& axis) { return std::ranges::all_of(axis.values, has); });
}

void check_currencies(const std::vector<Axis::Value>& offers) {
  std::string_view first;
  for (const Axis::Value& offer : offers) {
    for (const Given& price : offer.options.all("price")) {
      const std::string_view sign = currency_sign(price.text);
      if (first.empty()) first = sign;
      if (!sign.empty() && sign != first)
        throw InputError(
            price.place,
            fmt::format("is in {}, and an earlier price in {}; convert one, or write both alike", sign, first));
    }
  }
}

}  // namespace

void complete_offers(const Yaml& root, Study& study) {
  const std::vector<Yaml> written = root.at("offers").list();
  const std::vector<Axis::Value>& offers = study.axes.front().values;
  const bool training = study.question != Question::infer;
  for (std::size_t index = 0; index < offers.size(); ++index) {
    const auto gives = [&](const char* option) { return always_gives(study, offers[index], option); };
    const std::string offer = "the offer " + in_quotes(offers[index].text);
    if (!gives("gpu") && !gives("platform"))
      written[index].fail(offer + " has no cluster; add 'gpu' ('bubblesim platform' lists them)");
    if (!gives("price") && !gives("platform"))
      written[index].fail(offer + " has no 'price'; add what one GPU costs an hour");
    if (training && !gives("samples")) root.fail("'samples' is missing; add the length of the run, such as 50M");
    if (study.question == Question::tune && !gives("global-batch"))
      root.fail("'global-batch' is missing; add the samples per iteration");
  }
  check_currencies(offers);
  if (study.question == Question::tune && !root.find("faster-nic")) study.fixed.add("faster-nic", "4x");
  // A poor network must not win by leaving nodes idle that the other offers pay for.
  const bool all_seek_least_cost =
      study.objective == Objective::cost && (study.fixed.has("objective") || study.fixed.has("deadline"));
  if (training && !all_seek_least_cost && !root.find("charge")) study.fixed.add("charge", "all");
}

}  // namespace bubblesim::sweep
