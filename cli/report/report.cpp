#include "cli/report/report.hpp"

namespace bubblesim {

std::string results_report(const std::vector<Result>& /*results*/) { throw std::runtime_error("reports are not available yet"); }
std::string sweep_report(const Json& /*sweep*/) { return "Reports are not available yet.\n"; }

}  // namespace bubblesim
