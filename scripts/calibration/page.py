"""The page of held-out errors, results/validation/README.md, and the predictions behind it."""

import csv
import statistics
from collections.abc import Callable, Iterable, Sequence

from calibration.errors import Evidence, ratio_errors
from calibration.program import VALIDATION, Json, Predictions, Run

Quantity = Callable[[Predictions, Sequence[Run]], list[float]]


def errors_in(field: str) -> Quantity:
    def errors(predictions: Predictions, runs: Sequence[Run]) -> list[float]:
        rows = [predictions[run] for run in runs if run in predictions]
        return [row[f"predicted_{field}"] / row[f"measured_{field}"] - 1 for row in rows if row[f"measured_{field}"]]

    return errors


def speed_up_errors(predictions: Predictions, runs: Sequence[Run]) -> list[float]:
    """Over the run of the same job on one GPU."""
    rows = [predictions[run] for run in runs if run in predictions and predictions[run]["kind"] == "inference"]
    ratio = {id(row): row["predicted_seconds"] / row["measured_seconds"] for row in rows}
    alone = {row["job"]: ratio[id(row)] for row in rows if row["predicted_speedup"] is None}
    return [alone[row["job"]] / ratio[id(row)] - 1 for row in rows if row["predicted_speedup"] and row["job"] in alone]


time_errors = errors_in("seconds")
QUANTITIES: dict[str, Quantity] = {"time": time_errors, "memory": errors_in("peak_bytes"), "speed-up": speed_up_errors}


def mean_size(errors: Iterable[float]) -> float:
    return statistics.fmean(map(abs, errors))


def mean_cell(errors: Sequence[float]) -> str:
    return f"{mean_size(errors):.1%}" if errors else ""


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", "---"] + ["--:"] * (len(headings) - 2)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [headings, rule, *rows])


class Targets:
    """Gives each figure's target, and collects a line for each miss and each remark."""

    def __init__(self) -> None:
        with (VALIDATION / "targets.csv").open() as file:
            self.rows = {(row["set"], row["quantity"]): row for row in csv.DictReader(file)}
        self.lines: list[str] = []

    def cell(self, name: str, quantity: str, error: float) -> str:
        row = self.rows.get((name, quantity), {})
        target = row.get("target_percent")
        excess = 100 * error - float(target) if target else 0
        said = [f"The target is missed by {excess:.1f} points."] if excess > 0 else []
        if said := said + ([row["remark"]] if row.get("remark") else []):
            self.lines.append(f"- `{name}`, {quantity}: {' '.join(said)}\n")
        return f"{target}%" if target else ""


def runs_table(evidence: Evidence, targets: Targets) -> str:
    rows = []
    for name in sorted({run.cell("set") for run in evidence.fitted}):
        runs = [run for run in evidence.fitted if run.cell("set") == name]
        for quantity, errors_of in QUANTITIES.items():
            if not (errors := errors_of(evidence.held_out, runs)):
                continue
            unseen, calibrated, fitted = (
                mean_cell(errors_of(of, runs)) if quantity == "time" else ""
                for of in (evidence.unseen, evidence.calibrated, evidence.fitted)
            )
            target = targets.cell(name, quantity, mean_size(errors))
            spread = [f"{statistics.fmean(errors):+.1%}", f"{max(errors, key=abs):+.1%}"]
            rows.append(
                [name, quantity, str(len(errors)), unseen, calibrated, mean_cell(errors), target, *spread, fitted]
            )
    headings = ["Set", "Quantity", "Runs", "Source left out", "Then calibrated", "Held out", "Target", "Bias", "Worst"]
    return table([*headings, "Fitted"], rows)


def kernels_table(evidence: Evidence, targets: Targets) -> str:
    rows = []
    for of in evidence.kernels["sets"]:
        held_out = of["held_out_mean_error"] or of["mean_error"]
        fitted = f"{of['fitted_mean_error']:.1%}" if of["fitted_mean_error"] else ""
        target = targets.cell(of["set"], "time", held_out)
        rows.append(
            [of["set"], "time", str(of["rows"]), f"{held_out:.1%}", target, f"{of['worst_error']:+.1%}", fitted]
        )
    return table(["Set", "Quantity", "Rows", "Held out", "Target", "Worst", "Fitted"], rows)


def mean_over_sources(predictions: Predictions) -> str:
    sources = {run.source for run in predictions}
    of_each = (time_errors(predictions, [run for run in predictions if run.source == source]) for source in sources)
    return f"**{statistics.fmean(map(mean_size, of_each)):.1%}**"


def ranges_text(evidence: Evidence, ranged: Predictions) -> str:
    def shares(row: Json) -> list[float]:
        return [end / row["predicted_seconds"] for end in row["predicted_seconds_range"]]

    ranges = {run: shares(row) for run, row in ranged.items() if row["predicted_seconds_range"]}

    def held(predictions: Predictions) -> str:
        inside = [
            low <= predictions[run]["measured_seconds"] / predictions[run]["predicted_seconds"] <= high
            for run, (low, high) in ranges.items()
        ]
        return f"**{statistics.fmean(inside):.0%}**"

    median = statistics.median(high / low for low, high in ranges.values())
    return (
        f"Put around the held-out predictions, the ranges hold {held(evidence.held_out)} of {len(ranges)} runs. Their "
        f"widths come from these same errors.\nAround the predictions without a run's source, they hold "
        f"{held(evidence.unseen)}. The median of high / low is **{median:.2f}**.\n"
    )


def pairs_text(evidence: Evidence) -> str:
    errors = ratio_errors(evidence.held_out, list(evidence.held_out))
    return (
        f"Of {len(errors)} pairs of configurations for one job, the held-out ratio of the two times is off by "
        f"{statistics.median(errors):.1%} in the median.\n"
    )


def page_text(evidence: Evidence, ranged: Predictions) -> str:
    """`ranged` has the built-in predictions with the ranges that follow from `evidence`."""
    targets = Targets()
    sources = len({run.source for run in evidence.fitted})
    tables = runs_table(evidence, targets), kernels_table(evidence, targets)
    return f"""# Error against measured runs

Written by `scripts/calibrate`. [Validation](../../docs/validation.md) gives the method, and `predictions.csv`
every run. An error is predicted / measured − 1. Means are of absolute errors, and the bias is the mean with signs.

| What the fit saw of a run's source | Mean error in time, over {sources} sources |
|---|--:|
| Nothing | {mean_over_sources(evidence.unseen)} |
| Nothing, and then `bubblesim calibrate` on three of its runs | {mean_over_sources(evidence.calibrated)} |
| Two thirds of its runs, and not this one | {mean_over_sources(evidence.held_out)} |

{ranges_text(evidence, ranged)}{pairs_text(evidence)}
## Whole runs

The target, the bias and the worst error are those of the held-out runs. No constant is fitted to memory.

{tables[0]}
## Kernels and collectives

{tables[1]}
## Misses and remarks

{"".join(targets.lines)}"""


def predictions_text(evidence: Evidence) -> str:
    lines = ["set,id,measured_seconds,fitted,held_out,source_left_out,then_calibrated"]
    for run, row in evidence.fitted.items():
        kinds = (evidence.fitted, evidence.held_out, evidence.unseen, evidence.calibrated)
        seconds = (f"{of[run]['predicted_seconds']:.5g}" if run in of else "" for of in kinds)
        lines.append(",".join([*run.key, f"{row['measured_seconds']:.6g}", *seconds]))
    return "\n".join(lines) + "\n"
