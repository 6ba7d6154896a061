#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/core/error.hpp"

/// Quantities are doubles in seconds, bytes, bytes per second and FLOPs. Each parser takes a bare number in that unit
/// or a number with a unit, and throws InputError for anything else: NaN, infinity, a negative value, or a unit that
/// could mean bits or bytes.
namespace bubblesim::inline core {

double parse_number(std::string_view text, const Place& place);   ///< No unit; may be negative.
double parse_seconds(std::string_view text, const Place& place);  ///< "10 us", "1.5ms"
double parse_bytes(std::string_view text, const Place& place);    ///< "4MB", "80 GiB"
double parse_rate(std::string_view text, const Place& place);     ///< "25 GB/s", "100Gbps"; above zero.
double parse_flops(std::string_view text, const Place& place);    ///< "312Tf", "1.5 TFLOP", "989 TFLOP/s"
double parse_count(std::string_view text, const Place& place);    ///< "1.5e9", "860M", "2.6B"; whole.
/// As `parse_seconds`, with the `example` that a refusal shows.
double parse_duration(std::string_view text, const Place& place, std::string_view example);
/// "2.5", "$2.50/h", "2.50 EUR/GPU/hr"; above zero. It has no currency, so a sign or a code is only dropped.
double parse_price(std::string_view text, const Place& place);
/// The sign or code that `parse_price` drops; empty if there is none.
std::string_view currency_sign(std::string_view price);
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most, const Place& place);
bool parse_boolean(std::string_view text, const Place& place);

/// Three or four significant digits and a unit, for people.
std::string format_seconds(double seconds);                 ///< "12.3 ms"
std::string format_seconds_range(double low, double high);  ///< "10.1–14.9 ms"
std::string format_bytes(double bytes);                     ///< "13.6 MB"
std::string format_memory(double bytes);                    ///< "31.2 GiB"
std::string format_rate(double rate);                       ///< "3.12 GB/s"
std::string format_flops(double flops);                     ///< "6.76 TFLOP"
std::string format_count(double count);                     ///< "2.57 B"
std::string format_percent(double fraction);                ///< "12.3%"
std::string format_amount(double amount);                   ///< "0.00123", "12.3", "12,300"

}  // namespace bubblesim::inline core
