#include "cli/output/summary/sentences.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/summary/columns.hpp"
#include "sim/core/units.hpp"
#include "study/request/cluster.hpp"
#include "study/result/known_errors.hpp"

namespace bubblesim::output {
namespace {

std::string with_range(const Estimate& estimate, const char* unit = "") {
  return fmt::format("{}{} (likely {})", format_amount(estimate.value), unit, range_text(estimate));
}

/// "on 8 of 16 GPUs at 2.00 a GPU-hour".
std::string rented_phrase(const Standing& row) {
  const Outlay& outlay = row.outlay;
  const std::string price = outlay.price ? " at " + price_text(*outlay.price) + " a GPU-hour" : "";
  const bool pays_for_idle = outlay.paid_gpus > outlay.gpus;
  if (outlay.gpus >= outlay.cluster_gpus || (row.is_inference && !pays_for_idle))
    return "on " + counted(outlay.gpus, "GPU") + price;
  const char* paid = pays_for_idle ? ", paying for all" : ", paying only for those";
  return fmt::format("on {} of {} GPUs{}{}", outlay.gpus, outlay.cluster_gpus, outlay.price ? paid : "", price);
}

}  // namespace

void say(Sentences& text, const Sentences& more) {
  std::ranges::copy_if(more, std::back_inserter(text), [](const std::string& sentence) { return !sentence.empty(); });
}

std::string speed_phrase(const Standing& row) {
  const Estimate& seconds = row.seconds;
  const std::string likely =
      seconds.high > 0 ? " (likely " + format_seconds_range(seconds.low, seconds.high) + ")" : "";
  if (row.is_inference) return format_seconds(seconds.value) + likely;
  return fmt::format("{} samples/s, or {} an iteration{}", samples_per_second_text(row.samples_per_second),
                     format_seconds(seconds.value), likely);
}

Sentences outlay_sentences(const Standing& row) {
  const Outlay& outlay = row.outlay;
  const std::string gpus = rented_phrase(row);
  Sentences text;
  if (outlay.cost_per_image)
    text.push_back(fmt::format("An image costs {}, {}.", with_range(*outlay.cost_per_image), gpus));
  if (outlay.days) {
    const auto [length, unit] = run_length(*outlay.days);
    text.push_back(fmt::format("The run takes {}{}{}.", with_range(length, unit),
                               outlay.cost ? " and costs " + with_range(*outlay.cost) : "",
                               outlay.cost_per_image ? "" : ", " + gpus));
  } else if (outlay.cost_per_million_samples && !outlay.cost_per_image) {
    text.push_back(fmt::format("A million samples cost {}, {}.", with_range(*outlay.cost_per_million_samples), gpus));
  }
  if (outlay.mfu && !text.empty() && !row.is_inference) {
    text.push_back(fmt::format("The MFU is {:.0f}% (likely {:.0f}–{:.0f}%).", 100 * outlay.mfu->value,
                               100 * outlay.mfu->low, 100 * outlay.mfu->high));
  }
  return text;
}

std::string exactness_phrase(const Standing& row) {
  if (row.approximate_steps == 0) return "and it is exact";
  const std::string which = row.approximate_spans.empty() ? "" : " (" + spans_text(row.approximate_spans) + ")";
  return fmt::format("with {}{}", counted(row.approximate_steps, "approximate step"), which);
}

std::string deadline_sentence(const Standing& best) {
  if (!best.ok() || !best.outlay.meets_deadline) return "";
  return *best.outlay.meets_deadline ? "The predicted time meets the deadline."
                                     : "Nothing meets the deadline, and this comes closest.";
}

std::string faster_network_sentence(const Standing& row, const std::string& subject) {
  if (!row.faster_network) return "";
  const auto& [rate, speedup, break_even, in_time] = *row.faster_network;
  const std::string opening = fmt::format("For {}, NICs of {}", subject, bit_rate_text(rate));
  const double premium = break_even && row.outlay.price ? *break_even / *row.outlay.price - 1 : speedup - 1;
  const bool rescues = row.outlay.meets_deadline == false && in_time == true;
  if (!rescues && std::max(speedup - 1, premium) < row.merit.tie_margin)
    return opening + " gain less than the error, and are not worth paying for.";
  const std::string gain = fmt::format("{} make the run {:.2f}× as fast", opening, speedup);
  if (rescues) return gain + ", and it then meets the deadline.";
  if (!break_even) return gain + ".";
  if (premium <= 0) return gain + " by using more GPUs, but no cheaper even at the same price.";
  return fmt::format("{}, which pays up to a price of {} a GPU-hour ({:+.0f}%).", gain, format_amount(*break_even),
                     100 * premium);
}

std::string cheapest_sentence(const std::vector<Standing>& rows, const Standing& pick) {
  const auto cost = [](const Standing& row) {
    const auto& estimate = row.outlay.compared_cost();
    return row.ok() && estimate ? estimate->value : HUGE_VAL;
  };
  const Standing& cheapest = *std::ranges::min_element(rows, {}, cost);
  if (std::isinf(cost(pick)) || cost(cheapest) * (1 + pick.merit.tie_margin) > cost(pick)) return "";
  return fmt::format("The cheapest row is {} on {}, which costs {:.0f}% less.", cheapest.name,
                     counted(cheapest.outlay.gpus, "GPU"), 100 * (1 - cost(cheapest) / cost(pick)));
}

Sentences legend_sentences(const std::vector<Standing>& rows) {
  const auto any = [&](const auto& holds) { return std::ranges::any_of(rows, holds); };
  Sentences text;
  if (any([](const Standing& row) { return row.rank && row.rank->tie; })) {
    text.push_back(fmt::format("Ranks marked = are ties: within {:.0f}%, which is the error of such a comparison.",
                               100 * rows.front().merit.tie_margin));
  }
  if (any([](const Standing& row) { return row.seconds.high > 0; }))
    text.emplace_back("The likely range is meant to hold four real runs of five.");
  if (any([](const Standing& row) { return row.simulated && row.runs_in && row.runs_in->empty(); })) {
    text.emplace_back(
        "A - under 'runs in' means that no software known to bubblesim runs the row as simulated; --export DIR says "
        "why.");
  }
  if (any(&Standing::tight)) {
    text.push_back(
        fmt::format("Tight is within {:.0f}% of the usable memory, which is the peak's own error; try such a plan "
                    "before you rely on it.",
                    100 * known_errors().memory));
  }
  if (any([](const Standing& row) { return row.approximate_steps > 0; }))
    text.emplace_back("Approximate steps, which count from 0, change the image; by how much is not predicted.");
  return text;
}

std::optional<Bargain> bargain_of(const Standing& row) {
  const Outlay& outlay = row.outlay;
  if (!row.ok()) return std::nullopt;
  if (outlay.cost_per_image) return Bargain{row.seconds, *outlay.cost_per_image, row.merit};
  if (outlay.days && outlay.cost) return Bargain{*outlay.days, *outlay.cost, row.merit};
  return std::nullopt;
}

const Standing* better_bargain(const std::vector<Standing>& rows, const Standing& row) {
  const std::optional<Bargain> own = bargain_of(row);
  const auto found = std::ranges::find_if(rows, [&](const Standing& rival) {
    const std::optional<Bargain> other = bargain_of(rival);
    return own && other && other->beats(*own);
  });
  return found == rows.end() ? nullptr : &*found;
}

bool is_worth_considering(const std::vector<Standing>& rows, const Standing& row) {
  return bargain_of(row) && row.outlay.meets_deadline != false && better_bargain(rows, row) == nullptr;
}

}  // namespace bubblesim::output
