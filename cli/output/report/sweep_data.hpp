#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "study/sweep/manifest.hpp"
#include "study/sweep/stored_result.hpp"

namespace bubblesim::output {

/// Gathers what the charts of a sweep draw. A row is a short list, and each distinct text stands once in `texts`.
class SweepData {
 public:
  /// `sweep` must outlive this.
  explicit SweepData(const sweep::Manifest& sweep);

  void add(const sweep::StoredResult& result, const sweep::Row& stored);
  /// `axes` are those that the rows' coordinates refer to.
  Json finish(const std::vector<sweep::Axis>& axes) &&;

 private:
  /// An axis whose values change the rate of the same links.
  struct LinkAxis {
    std::size_t index = 0;
    std::string glob;
    std::vector<std::optional<double>> rates;  ///< Empty for a value that is no rate, such as "default".
  };

  static std::optional<LinkAxis> link_axis_of(const std::vector<sweep::Axis>& axes);
  std::size_t text_index(const std::string& text);

  const sweep::Manifest& sweep_;
  std::optional<LinkAxis> link_axis_;
  double tie_margin_ = least_tie_margin;
  std::map<std::string, std::size_t> text_indexes_;
  std::vector<std::string> texts_;
  Json rows_ = Json::array();
};

}  // namespace bubblesim::output
