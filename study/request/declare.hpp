#pragma once

#include <nlohmann/json.hpp>

#include "sim/core/units.hpp"
#include "study/request/request.hpp"

namespace bubblesim::inline request {

/// How one kind of value is written in the help, read from text, and shown in a result's `settings`.
template <class T>
struct ValueType {
  std::string placeholder;
  std::function<T(const std::string&, const Place&)> parse;
  std::function<Json(const T&)> show = [](const T& value) { return Json(value); };
  std::optional<std::pair<int, int>> range;
  decltype(Option::presets) presets;
};

inline ValueType<bool> a_switch() { return {"", parse_boolean}; }
inline ValueType<bool> on_or_off() { return {"on|off", parse_boolean}; }
inline ValueType<std::string> any_text(std::string placeholder) {
  return {std::move(placeholder), [](const std::string& text, const Place&) { return text; }};
}

inline ValueType<std::string> input_file(
    std::string placeholder, decltype(Option::presets) presets = [] { return std::vector<std::string>(); }) {
  ValueType<std::string> type = any_text(std::move(placeholder));
  type.presets = std::move(presets);
  return type;
}

template <class Integer = int>
ValueType<Integer> whole_number(int least, int most, const std::string& placeholder = "N") {
  return {.placeholder = placeholder,
          .parse = [=](const std::string& text,
                       const Place& place) { return static_cast<Integer>(parse_integer(text, least, most, place)); },
          .range = std::pair(least, most)};
}

/// A name in a table of `Named`, which must outlive the option.
template <class Rows, class E = decltype(std::declval<Rows>()[0].value)>
ValueType<E> one_of(const Rows& rows) {
  return {join(names_in(rows), "|"),
          [&rows](const std::string& text, const Place& place) {
            return row_named(rows, lowercase(text), "value", place).value;
          },
          [&rows](const E& value) { return Json(name_of(rows, value)); }};
}

/// An option that fills `member`, of a Request or of one of its parts. It repeats if the member is a list of T.
/// An empty optional shows as null.
template <class Part, class Member, class T>
Option declare(const std::string& name, Member Part::*member, const ValueType<T>& type, std::string help) {
  constexpr bool repeats = std::is_same_v<Member, std::vector<T>>;
  const auto member_of = [member](auto& request) { return &(Request::part<Part>(request).*member); };
  const auto parse = [name, member_of, parse_one = type.parse](Request& request) {
    Member& value = *member_of(request);
    if constexpr (repeats) {
      value.clear();
      for (const Given& given : request.given.all(name)) value.push_back(parse_one(given.text, given.place));
    } else {
      value = parse_one(request.given.required(name), request.place(name));
    }
  };
  const auto show = [member_of, show_one = type.show](const Request& request) {
    const Member& value = *member_of(request);
    if constexpr (repeats) {
      return Json(transformed(value, show_one));
    } else if constexpr (std::is_same_v<Member, T>) {
      return show_one(value);
    } else {
      return value ? show_one(*value) : Json();
    }
  };
  return {name, type.placeholder, std::move(help), repeats, member_of, parse, show, type.range, type.presets};
}

// These warn of a bare number whose size suggests that its unit was forgotten.
ValueType<double> link_rate();
ValueType<double> link_latency();
ValueType<double> gpu_memory();

/// Items between commas or pluses, with or without the brackets in which results show them.
std::vector<std::string> list_items(std::string_view text);

/// The first layer of each stage or part after the first.
ValueType<std::vector<int>> layer_cuts();

}  // namespace bubblesim::inline request
