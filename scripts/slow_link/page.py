"""The benchmark's page, its chart and its measurements."""

import json
import os
import platform
import re
import statistics
from importlib.metadata import version
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .cases import MICROBATCH_SIZE, STRATEGIES, TURN_SECONDS

COLOURS = dict(zip(STRATEGIES, ("#5d6879", "#e58a1f", "#1fa3bf", "#d4527c", "#2f4fd0"), strict=True))
MARKERS = {"UNet": ("o", "UNet"), "U-ViT": ("s", "U-ViT"), "Waits": ("^", "timed waits, 4 ranks")}

PAGE = """# Predicted and measured iteration times on a slow link

Small models were trained by bubblesim's plans on CPU processes, between two network namespaces with a rate-limited
link. Over {count} plans, the mean error is **{mean:.1%}** and the largest is **{worst:.1%}**.
No constant is fitted to these runs. `scripts/benchmark-pytorch` wrote this page, and `measurements.json` has every
round.

![Predicted against measured iteration times](chart.svg)

## Does `auto` deliver?

The table gives how many times as fast `auto` is as the best of `1f1b`, `zbv` and `pulse`. Where its own plan
promises less than [`--min-lead`](../../docs/strategies.md#the-margin-over-named-strategies), it keeps a named
strategy's, which is timed by itself all the same. That margin was chosen from an earlier run of these settings.

| Setting | Best named pipeline | The plan of `auto` | Promised | Measured |
|---|---|---|--:|--:|
{leads}

## All plans

Times are medians in ms, and the error is predicted / measured − 1.

| Setting | Plan | Stages | Predicted | Measured | Error |
|---|---|--:|--:|--:|--:|
{rows}

## Method

- **Machine.** The runs used PyTorch {torch} and gloo on {cores} cores ({cpu}).
  Each rank has one thread, and with two ranks a core of its own.
- **Link.** A veth pair joins the namespaces, and a token bucket (`tc tbf`) limits each direction. The simulated link
  has the rate and latency of plain round trips over it, measured before any training.
- **Models.** The UNet is `scripts/examples/small-unet` from diffusers, and U-ViT is `scripts/examples/small_uvit.py`.
  Both train in float32 with AdamW, on a global batch of 8 in microbatches of {size}.
- **NCCL's stream.** gloo sends in both directions at once. In these settings the trace says `streams: per-pair`, and
  the runtime makes the two ranks take turns in one order, as NCCL would.
- **Four ranks.** Each namespace has two, so they share the link. The layers of their model wait for a fixed time in
  place of computing, and its tensors and gradients are real. The global batch is 16. In the settings' names, 2 × 2 is
  two replicas of a pipeline of two, and 4 × 1 is one pipeline of four.
- **Profiles.** All ranks profile together, as `scripts/profile` does under `torchrun`, so the cost of a message is
  measured on the limited link. That matters here, since the limiter cuts messages into small packets that each
  interrupt the core. The copy rates were {copies}.
  An action took {action:.0f} µs, and a tensor {message:.0f} µs at each end (medians over the settings).
- **Rounds.** The plans are chosen once, with `bubblesim run --exportable`, and run once to warm up. A shared machine's
  speed drifts, so each of {rounds} rounds profiles again, and predicts each plan from that trace. It then repeats
  each plan for about {turn:g} s, and keeps the median. The plans take turns to go first.
  A plan's slowest round took up to {drift:.2f} times its fastest.
- **Measurement.** An iteration runs from a barrier until every rank's optimizer has stepped.

These runs test the simulation of pipelines, links and contention, given measured layer times. They say nothing about
the times of GPU kernels, or about NCCL itself.
"""


def rate_of(setting: dict[str, Any]) -> str:
    rate = setting["megabits"]
    return f"{rate} Mb/s" if rate < 1000 else f"{rate / 1000:g} Gb/s"


def name_of(setting: dict[str, Any]) -> str:
    return ", ".join(filter(None, (setting["model"], rate_of(setting), setting["remark"])))


def medians(plan: dict[str, Any]) -> tuple[float, float]:
    return statistics.median(plan["predicted"]), statistics.median(plan["measured"])


def error_of(plan: dict[str, Any]) -> float:
    predicted, measured = medians(plan)
    return predicted / measured - 1


def plan_row(setting: dict[str, Any], plan: dict[str, Any]) -> str:
    name = name_of(setting) if plan is setting["plans"][0] else ""
    times = " | ".join(f"{1000 * seconds:.0f}" for seconds in medians(plan))
    return f"| {name} | `{plan['strategy']}` | {plan['stages']} | {times} | {error_of(plan):+.1%} |"


def lead_row(setting: dict[str, Any]) -> str:
    times = {plan["strategy"]: medians(plan) for plan in setting["plans"] if plan["strategy"] != "ddp"}
    predicted, measured = times.pop("auto")
    best = min(times, key=lambda strategy: times[strategy][1])
    promised = min(seconds for seconds, _ in times.values()) / predicted
    kept = next(plan["kept"] for plan in setting["plans"] if plan["strategy"] == "auto")
    whose = f"that of `{kept}`" if kept else "its own"
    return f"| {name_of(setting)} | `{best}` | {whose} | {promised:.2f}× | {times[best][1] / measured:.2f}× |"


def copy_rates(settings: list[dict[str, Any]]) -> str:
    first = [setting for setting in settings if setting["model"] == settings[0]["model"] and not setting["remark"]]
    return ", ".join(f"{s['runtime'].get('copy_rate', 'too high to measure')} at {rate_of(s)}" for s in first)


def draw_chart(path: Path, settings: list[dict[str, Any]]) -> None:
    figure = Figure(figsize=(6.4, 4.6), layout="constrained")
    axes = figure.subplots()
    times = [seconds for setting in settings for plan in setting["plans"] for seconds in medians(plan)]
    ends = [0.85 * min(times), 1.15 * max(times)]
    band = axes.fill_between(ends, [0.9 * end for end in ends], [1.1 * end for end in ends], color="#e6e9ee", lw=0)
    axes.plot(ends, ends, color="#8a93a0", lw=0.8)
    for setting in settings:
        for plan in setting["plans"]:
            predicted, measured = medians(plan)
            style = {"color": COLOURS[plan["strategy"]], "marker": MARKERS[setting["model"]][0]}
            axes.plot(measured, predicted, ms=6, mec="white", mew=0.5, **style)  # type: ignore[arg-type]
    ticks = [tick for tick in (0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10) if ends[0] <= tick <= ends[1]]
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, title="Real training on a rate-limited link")
    axes.set(xlabel="Measured iteration (s)", ylabel="Predicted iteration (s)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
        axis.set_ticks([], minor=True)
    axes.spines[["top", "right"]].set_visible(False)
    band.set_label("within 10%")
    plans = [Line2D([], [], color=colour, lw=5, label=name) for name, colour in COLOURS.items()]
    models = [Line2D([], [], color="#333", marker=marker, ls="", label=name) for marker, name in MARKERS.values()]
    axes.add_artist(axes.legend(handles=plans, loc="upper left", frameon=False))
    axes.legend(handles=[*models, band], loc="lower right", frameon=False)
    with rc_context({"svg.hashsalt": "bubblesim"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def write_results(folder: Path, settings: list[dict[str, Any]]) -> str:
    """Returns the page."""
    plans = [plan for setting in settings for plan in setting["plans"]]
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    page = PAGE.format(
        count=len(plans),
        mean=statistics.mean(abs(error_of(plan)) for plan in plans),
        worst=max(abs(error_of(plan)) for plan in plans),
        leads="\n".join(map(lead_row, settings)),
        rows="\n".join(plan_row(setting, plan) for setting in settings for plan in setting["plans"]),
        cpu=cpu[1] if cpu else platform.machine(),
        cores=os.cpu_count(),
        torch=version("torch"),
        size=MICROBATCH_SIZE,
        turn=TURN_SECONDS,
        rounds=len(plans[0]["measured"]),
        drift=max(max(plan["measured"]) / min(plan["measured"]) for plan in plans),
        copies=copy_rates(settings),
        action=1e6 * statistics.median(setting["runtime"]["action_time"] for setting in settings),
        message=1e6 * statistics.median(setting["runtime"]["message_time"] for setting in settings),
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "README.md").write_text(page, encoding="utf-8")
    (folder / "measurements.json").write_text("[\n" + ",\n".join(map(json.dumps, settings)) + "\n]\n")
    draw_chart(folder / "chart.svg", settings)
    return page
