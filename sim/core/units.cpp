#include "sim/core/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "sim/core/names.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::inline core {
namespace {

struct Quantity {
  double number;
  std::string_view unit;
};

Quantity split_quantity(std::string_view text, const Place& place, std::string_view example) {
  std::string_view rest = trim(text);
  if (rest.starts_with('+')) rest.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error != std::errc{} || !std::isfinite(number)) {
    throw InputError(place, fmt::format("{} is not a finite number; write it like {}", in_quotes(text), example));
  }
  rest.remove_prefix(end - rest.data());
  if (rest.starts_with(", ")) {
    throw InputError(place, fmt::format("{} is several values; give one, or where a list is allowed put it in [ ]",
                                        in_quotes(text)));
  }
  if (rest.starts_with(',')) {
    throw InputError(place, fmt::format("the comma in {} is ambiguous; use a decimal point and no thousands separator",
                                        in_quotes(text)));
  }
  return {number, trim(rest)};
}

/// The factor of a decimal or binary prefix, in either case.
std::optional<double> prefix_factor(std::string_view prefix) {
  if (prefix.empty()) return 1;
  const std::string letters = lowercase(prefix);
  const std::size_t power = std::string_view("kmgtpe").find(letters[0]);
  if (power == std::string_view::npos) return std::nullopt;
  if (letters.size() == 1) return std::pow(1000, power + 1);
  if (letters.substr(1) == "i") return std::pow(1024, power + 1);
  return std::nullopt;
}

/// Removes the first of `endings` (lower case) that `unit` has, in any case.
bool drop_ending(std::string_view& unit, std::initializer_list<std::string_view> endings) {
  const std::string letters = lowercase(unit);
  for (std::string_view ending : endings) {
    if (!letters.ends_with(ending)) continue;
    unit.remove_suffix(ending.size());
    return true;
  }
  return false;
}

/// Bytes per `unit`. The case of a lone b tells bits from bytes only if `case_is_telling` and the prefix is capital.
std::optional<double> data_factor(std::string_view unit, bool case_is_telling, std::string_view text,
                                  const Place& place) {
  const std::string_view written = unit;
  bool bits = drop_ending(unit, {"bits", "bit"});
  bool ambiguous = false;
  if (!bits && !drop_ending(unit, {"bytes", "byte"})) {
    if (!drop_ending(unit, {"b"})) return std::nullopt;
    bits = written.back() == 'b';
    ambiguous = !case_is_telling || (bits && !unit.empty() && unit[0] >= 'a' && unit[0] != 'k');
  }
  const std::optional<double> factor = prefix_factor(unit);
  if (factor && ambiguous) {
    throw InputError(place, fmt::format("does {} mean bits or bytes? Write Gb/s or Gbit for bits, GB/s or GB for bytes",
                                        in_quotes(text)));
  }
  if (!factor) return std::nullopt;
  return *factor / (bits ? 8 : 1);
}

template <class Factor>
double parse_scaled(std::string_view text, const Place& place, std::string_view example, const Factor& factor_of) {
  const auto [number, unit] = split_quantity(text, place, example);
  const std::optional<double> factor = unit.empty() ? 1.0 : factor_of(unit);
  if (!factor) throw InputError(place, fmt::format("unknown unit in {}; write it like {}", in_quotes(text), example));
  if (number < 0) throw InputError(place, fmt::format("{} is negative; write it like {}", in_quotes(text), example));
  // Dividing keeps 10ms equal to 0.01.
  const double value = *factor < 1 ? number / std::round(1 / *factor) : number * *factor;
  if (value > 1e30) throw InputError(place, fmt::format("{} is too large; the most is 1e30", in_quotes(text)));
  return value + 0.0;
}

/// `value` in the largest of `units` (ascending) that it reaches.
std::string format_in(double value, std::initializer_list<Named<double>> units) {
  const Named<double>* unit = units.begin();
  for (const Named<double>& larger : units) {
    if (std::abs(value) >= larger.value * 0.9995) unit = &larger;
  }
  const double scaled = value / unit->value;
  const int decimals = std::abs(scaled) >= 99.95 || value == 0 ? 0 : std::abs(scaled) >= 9.995 ? 1 : 2;
  const bool whole = unit == units.begin() && scaled == std::floor(scaled);
  return std::string(trim(fmt::format("{:.{}f} {}", scaled, whole ? 0 : decimals, unit->name)));
}

}  // namespace

double parse_number(std::string_view text, const Place& place) {
  const auto [number, unit] = split_quantity(text, place, "0.25");
  if (!unit.empty()) throw InputError(place, fmt::format("{} is not a number; write it like 0.25", in_quotes(text)));
  return number;
}

double parse_seconds(std::string_view text, const Place& place) { return parse_duration(text, place, "10 ms"); }

double parse_duration(std::string_view text, const Place& place, std::string_view example) {
  return parse_scaled(text, place, example, [](std::string_view unit) -> std::optional<double> {
    static constexpr std::array<Named<double>, 14> units{{{"s", 1},
                                                          {"ms", 1e-3},
                                                          {"us", 1e-6},
                                                          {"µs", 1e-6},
                                                          {"μs", 1e-6},
                                                          {"ns", 1e-9},
                                                          {"ps", 1e-12},
                                                          {"min", 60},
                                                          {"h", 3600},
                                                          {"d", 86400},
                                                          {"w", 604800},
                                                          {"hour", 3600},
                                                          {"day", 86400},
                                                          {"week", 604800}}};
    std::string name = lowercase(unit);
    if (drop_ending(unit, {"seconds", "second", "secs", "sec"})) name = lowercase(unit) + "s";
    if (name == "hours" || name == "days" || name == "weeks") name.pop_back();
    for (const auto& known : units) {
      if (known.name == name) return known.value;
    }
    return std::nullopt;
  });
}

double parse_bytes(std::string_view text, const Place& place) {
  // Sizes are rarely meant in bits, so "80Gb" is more likely a slip than 10 GB.
  return parse_scaled(text, place, "4 MB or 80 GiB",
                      [&](std::string_view unit) { return data_factor(unit, !unit.ends_with('b'), text, place); });
}

double parse_rate(std::string_view text, const Place& place) {
  const double rate = parse_scaled(text, place, "25 GB/s or 100 Gb/s", [&](std::string_view unit) {
    const bool shouted = unit.ends_with('S');
    return drop_ending(unit, {"/s", "ps", "/sec"}) ? data_factor(trim(unit), !shouted, text, place) : std::nullopt;
  });
  if (rate == 0) throw InputError(place, fmt::format("the rate {} is zero; give one above zero", in_quotes(text)));
  return rate;
}

double parse_flops(std::string_view text, const Place& place) {
  return parse_scaled(text, place, "1.5 TFLOP", [](std::string_view unit) {
    drop_ending(unit, {"/s"});
    drop_ending(unit, {"flops", "flop", "f"});
    return prefix_factor(trim(unit));
  });
}

double parse_count(std::string_view text, const Place& place) {
  const double count = parse_scaled(text, place, "860M or 2.6e9", [](std::string_view unit) {
    return prefix_factor(lowercase(unit) == "b" ? "G" : unit);
  });
  if (std::abs(count - std::round(count)) > 1e-9 * count) {
    throw InputError(place, fmt::format("{} is not a whole number; write it like 860M or 2.6e9", in_quotes(text)));
  }
  return std::round(count);
}

std::string_view currency_sign(std::string_view price) {
  for (const std::string_view sign :
       {"US$", "$", "€", "£", "¥", "₹", "₩", "USD", "EUR", "GBP", "JPY", "CNY", "INR", "KRW", "CHF", "CAD", "AUD"}) {
    if (price.find(sign) != std::string_view::npos) return sign;
  }
  return {};
}

double parse_price(std::string_view text, const Place& place) {
  std::string_view bare = trim(text);
  if (drop_ending(bare, {"/h", "/hr", "/hour"})) {
    drop_ending(bare, {"/gpu"});
  } else {
    drop_ending(bare, {"/gpu-h", "/gpu-hr", "/gpu-hour"});
  }
  bare = trim(bare);
  if (const std::string_view sign = currency_sign(bare); bare.starts_with(sign)) {
    bare.remove_prefix(sign.size());
  } else if (bare.ends_with(sign)) {
    bare.remove_suffix(sign.size());
  }
  const auto [price, unit] = split_quantity(bare, place, "2.5");
  if (unit.empty() && price >= 1e-15 && price <= 1e15) return price;
  throw InputError(
      place, fmt::format("{} is not a price; give what one GPU costs an hour, above zero, like 2.5", in_quotes(text)));
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most, const Place& place) {
  const auto [number, unit] = split_quantity(text, place, std::to_string(std::clamp<std::int64_t>(4, least, most)));
  if (!unit.empty() || number != std::floor(number) || number < static_cast<double>(least) ||
      number > static_cast<double>(most) || std::abs(number) > 0x1p62) {
    throw InputError(place,
                     fmt::format("{} is not allowed; give a whole number from {} to {}", in_quotes(text), least, most));
  }
  return static_cast<std::int64_t>(number);
}

bool parse_boolean(std::string_view text, const Place& place) {
  const std::string word = lowercase(trim(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw InputError(place, fmt::format("{} is not allowed; write true or false", in_quotes(text)));
}

std::string format_seconds(double seconds) {
  return seconds == 0 ? "0 s" : format_in(seconds, {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}});
}
std::string format_seconds_range(double low, double high) {
  std::string from = format_seconds(low);
  const std::string to = format_seconds(high);
  if (const std::size_t unit = from.find(' '); unit != std::string::npos && to.ends_with(from.substr(unit)))
    from.resize(unit);
  return from + "–" + to;
}

std::string format_bytes(double bytes) {
  return format_in(bytes, {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}});
}
std::string format_memory(double bytes) {
  return format_in(bytes, {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}});
}
std::string format_rate(double rate) { return format_bytes(rate) + "/s"; }
std::string format_flops(double flops) {
  return format_in(flops, {{"FLOP", 1}, {"MFLOP", 1e6}, {"GFLOP", 1e9}, {"TFLOP", 1e12}, {"PFLOP", 1e15}});
}
std::string format_count(double count) { return format_in(count, {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"B", 1e9}}); }
std::string format_amount(double amount) {
  const double rounded = std::strtod(fmt::format("{:.2e}", amount).c_str(), nullptr);
  if (rounded == 0 || !std::isfinite(rounded)) return fmt::format("{}", rounded);
  const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(std::abs(rounded)))));
  std::string text = fmt::format("{:.{}f}", rounded, decimals);
  for (auto digits = std::ssize(text) - 3; decimals == 0 && digits > (rounded < 0 ? 1 : 0); digits -= 3)
    text.insert(digits, ",");
  return text;
}
std::string format_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

}  // namespace bubblesim::inline core
