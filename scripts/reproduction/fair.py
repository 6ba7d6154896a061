"""What remains of PULSE's gains against a better 1F1B. Nothing is calibrated."""

# The page is typeset with multiplication signs.
# ruff: noqa: RUF001

from reproduction.cases import Case, marked
from reproduction.charts import COLOURS, bar_chart
from reproduction.headline import marked_speed_up
from reproduction.page import Section, Table, quantity, span
from reproduction.simulator import Result, Simulator, fewer_bytes, fits, speed_up


def gains_text(pairs: list[tuple[Result, Result]]) -> str:
    savings, speed_ups = [fewer_bytes(*pair) for pair in pairs], [speed_up(*pair) for pair in pairs]
    fewer = span(savings, "%")
    if min(savings) < 0 < max(savings):
        fewer = f"from {quantity(-min(savings), '%')} more to {quantity(max(savings), '%')}"
    return f"sends {fewer} fewer bytes and runs {span(speed_ups, '×')} as fast"


def section(simulator: Simulator, cases: list[Case]) -> Section:
    names = [case.name for case in cases]
    runs = {
        case.name_with_depth: {row["point"]["strategy"]: row for row in simulator.sweep("fair", case.keys)}
        for case in sorted(cases, key=lambda case: names.index(case.name))
    }
    before = {name: (run["pulse"], run["as in the paper"]) for name, run in runs.items()}
    after = {name: (run["pulse overlapped"], run["direct"]) for name, run in runs.items()}
    rows = [
        [
            name,
            quantity(fewer_bytes(*before[name]), "%"),
            quantity(fewer_bytes(*after[name]), "%"),
            *(marked_speed_up(run["pulse"], run[step]) for step in ("as in the paper", "balanced")),
            *(marked_speed_up(run["pulse overlapped"], run[step]) for step in ("overlapped", "direct")),
        ]
        for name, run in runs.items()
    ]
    head = ["Row", "Fewer bytes: paper's 1F1B", "better 1F1B", "Speed-up: paper's 1F1B", "balanced", "and overlapped"]
    series = {"over the paper's 1F1B": COLOURS[1], "over balanced, direct, overlapped": COLOURS[0]}
    groups = {
        marked(name, *before[name], *after[name]): [speed_up(*before[name]), speed_up(*after[name])] for name in runs
    }
    fitting = [name for name in runs if fits(*before[name], *after[name])]
    return Section(
        "PULSE against a better 1F1B",
        f"The plans fit in memory in {len(fitting)} of {len(runs)} rows. In those, against the paper's 1F1B, PULSE "
        f"{gains_text([before[name] for name in fitting])}. Against a balanced one with direct, "
        f"overlapped sends, it {gains_text([after[name] for name in fitting])}.",
        [
            "The paper's 1F1B is cut block-wise, passes every skip through every stage, and waits for each transfer. "
            "Here it is improved in three steps (`fair.yaml`): stages of equal time, transfers that overlap with "
            "compute, and skips sent straight to their consumer. From step two, PULSE's transfers overlap too. The "
            "paper has no such baseline, so all these figures are simulated, without calibration.",
            bar_chart("fair", "PULSE's simulated speed-up", series, groups, "×"),
            Table([*head, "and direct"], rows),
            "With †, at least one of the two plans does not fit in memory.",
        ],
    )
