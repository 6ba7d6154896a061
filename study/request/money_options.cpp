#include <fmt/core.h>

#include <cctype>

#include "study/request/declare.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::inline request {
namespace {

constexpr const char* money_heading = "Days and money";

Option under_money_heading(Option option) {
  option.heading = money_heading;
  return option;
}

double parse_samples(std::string_view text, const Place& place) {
  const double samples = parse_count(text, place);
  if (samples < 1) throw InputError(place, "a run has at least one sample; write it like 50M");
  return samples;
}

bool ends_in_unit(std::string_view text) {
  text = trim(text);
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.back())) != 0;
}

double parse_deadline(std::string_view text, const Place& place) {
  const double seconds = parse_duration(text, place, "36h, 14d or 2 weeks");
  if (seconds > 0 && ends_in_unit(text)) return seconds;
  throw InputError(place, fmt::format("{} needs a unit and a length above zero, as in 14d or 36h", in_quotes(text)));
}

FasterNic parse_faster_nic(std::string_view text, const Place& place) {
  text = trim(text);
  for (const std::string_view times : {"x", "X", "×"}) {
    if (!text.ends_with(times)) continue;
    const double factor = parse_number(text.substr(0, text.size() - times.size()), place);
    if (factor > 1 && factor <= 1e6) return {factor, true};
    throw InputError(place, fmt::format("{} is out of range; give a factor above 1, such as 4x", in_quotes(text)));
  }
  if (!ends_in_unit(text))
    throw InputError(place,
                     fmt::format("{} needs a unit; write a factor like 4x, or a rate like 400Gbps", in_quotes(text)));
  return {link_rate().parse(std::string(text), place)};
}

}  // namespace

Option price_option() {
  return under_money_heading(
      declare("price", &PlatformRequest::price, ValueType<double>{"X", parse_price},
              "What one GPU costs an hour, in any currency (default: the platform's price props)"));
}

const OptionGroup& run_length_options() {
  static const OptionGroup group{
      money_heading,
      {declare("samples", &Request::samples, ValueType<double>{"N", parse_samples},
               "The samples of the whole run, or its images, such as 50M"),
       declare("charge", &Request::charge, one_of(charges),
               "Pay for the GPUs that the plan uses (default), or for all of the cluster's")}};
  return group;
}

std::vector<Option> objective_options() {
  const ValueType<FasterNic> faster{"RATE|Nx", parse_faster_nic, [](const FasterNic& nic) {
                                      return Json(fmt::format("{}{}", nic.amount, nic.is_factor ? "x" : " B/s"));
                                    }};
  return transformed(
      std::vector{declare("objective", &Request::objective, one_of(objectives),
                          "What the best plan has least of (default: time; with a deadline and a price, cost)"),
                  declare("deadline", &Request::deadline, ValueType<double>{"TIME", parse_deadline},
                          "How long the whole run of --samples may take, such as 14d"),
                  declare("faster-nic", &Request::faster_nic, faster,
                          "Tune again with NICs of this rate, or N times as fast, and say what they may cost")},
      under_money_heading);
}

}  // namespace bubblesim::inline request
