#pragma once

#include <string>
#include <vector>

#include "sim/core/json.hpp"
#include "study/validate/accuracy.hpp"

namespace bubblesim::output {

/// As `--json` prints it (docs/validation.md).
Json validation_json(const std::vector<validate::RunOutcome>& runs, const std::vector<validate::Accuracy>& accuracies);

/// For a terminal.
std::string runs_text(const std::vector<validate::RunOutcome>& runs);
std::string accuracy_text(const std::vector<validate::Accuracy>& accuracies);

/// Both, in Markdown.
std::string validation_page(const std::vector<validate::RunOutcome>& runs,
                            const std::vector<validate::Accuracy>& accuracies);

}  // namespace bubblesim::output
