"""From held-out predictions to the errors that ranges, ties and memory verdicts rest on: platforms/errors.yaml."""

import itertools
import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from calibration.program import Json, Predictions, Run, log_error

# The same configuration differs by about this much between two clusters, which one source's runs do not show.
BETWEEN_CLUSTERS = 0.04
# A kind with few runs is pulled towards the error of all, as if by this many more.
PULL = 3


@dataclass(frozen=True)
class Evidence:
    fitted: Predictions  # By the built-in constants.
    held_out: Predictions  # By a fit without a third of the runs.
    unseen: Predictions  # By a fit without the run's source.
    calibrated: Predictions  # By that fit and three of the source's runs.
    kernels: Json  # What `validate` says of results/validation/kernels.


def four_of_five(errors: Iterable[float]) -> float:
    """The size that four of five errors stay within."""
    sizes = [abs(error) for error in errors]
    return sizes[0] if len(sizes) == 1 else statistics.quantiles(sizes, n=5, method="inclusive")[3]


def over_sources(predictions: Predictions) -> float:
    """`four_of_five`, with each source counted equally however many runs it has."""
    sources = [run.source for run in predictions]
    sizes = sorted((abs(log_error(row)), 1 / sources.count(run.source)) for run, row in predictions.items())
    shares = itertools.accumulate(weight for _, weight in sizes)
    return next(size for (size, _), share in zip(sizes, shares, strict=True) if share >= 0.8 * len(set(sources)))


def ratio_errors(predictions: Predictions, runs: Sequence[Run]) -> list[float]:
    """Of the ratio of their times, for each two configurations of one job."""
    return [
        math.expm1(abs(log_error(predictions[first]) - log_error(predictions[second])))
        for first, second in itertools.combinations(runs, 2)
        if predictions[first]["job"] == predictions[second]["job"] and first.configuration != second.configuration
    ]


def comparison_error(evidence: Evidence) -> float:
    """The median in each source, and the mean of those."""
    sources = {run.source for run in evidence.held_out}
    pairs = [ratio_errors(evidence.held_out, [run for run in evidence.held_out if run.source == of]) for of in sources]
    return statistics.fmean(statistics.median(errors) for errors in pairs if errors)


def memory_errors(predictions: Predictions) -> list[float]:
    rows = [row for row in predictions.values() if row["measured_peak_bytes"]]
    return [row["predicted_peak_bytes"] / row["measured_peak_bytes"] - 1 for row in rows]


def error_of_kind(evidence: Evidence, runs: Sequence[Run]) -> float:
    errors = [log_error(evidence.held_out[run]) for run in runs]
    # Where others' runs of a stack predict a source, a user's runs are like those of one more source.
    stack = evidence.fitted[runs[0]]["stack"]
    if len({run.source for run, row in evidence.fitted.items() if row["stack"] == stack}) > 2:
        errors += [log_error(evidence.unseen[run]) for run in runs]
    count = len({run.configuration for run in runs})
    square = (count * four_of_five(errors) ** 2 + PULL * over_sources(evidence.held_out) ** 2) / (count + PULL)
    return min(math.hypot(math.sqrt(square), BETWEEN_CLUSTERS), over_sources(evidence.unseen))


def errors_text(evidence: Evidence) -> str:
    kinds: dict[str, dict[str, list[Run]]] = {}
    for run, row in evidence.fitted.items():
        kinds.setdefault(row["stack"], {}).setdefault(row["kind"], []).append(run)
    lines = ["# Written by scripts/calibrate. docs/validation.md says what each figure is.", "stacks:"]
    for stack, of_stack in sorted(kinds.items()):
        figures = (f"{kind}: {error_of_kind(evidence, runs):.3f}" for kind, runs in sorted(of_stack.items()))
        lines.append(f"  {stack}: {{{', '.join(figures)}}}")
    kernels = [row for row in evidence.kernels["rows"] if row["set"] in ("matmul", "attention")]
    others = {
        "unseen_source": over_sources(evidence.unseen),
        "calibrated": over_sources(evidence.calibrated),
        "kernels": four_of_five(map(log_error, kernels)),
        "comparison": comparison_error(evidence),
        "memory": four_of_five(memory_errors(evidence.held_out)),
    }
    return "\n".join([*lines, *(f"{name}: {value:.3f}" for name, value in others.items()), ""])
