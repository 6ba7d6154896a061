import inspect
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest

import bubblesim
from bubblesim import Action, Plan, Stage

TINY = {"workload": "tiny-unet", "platform": "rtx3090-2"}
TINY_FLAGS = "--workload tiny-unet --platform rtx3090-2"


def printed(program, command):
    return json.loads(subprocess.check_output([program, *shlex.split(command), "--json"]))


@pytest.mark.parametrize(
    ("function", "keywords", "command"),
    [
        (bubblesim.run, {"strategy": "pulse", "lambda_": 2, **TINY}, f"run --strategy pulse --lambda 2 {TINY_FLAGS}"),
        (
            bubblesim.compare,
            {"strategies": ["1f1b", "ddp"], "cuts": np.array([3]), "samples": "1M", "price": 2.5, "dp": None, **TINY},
            f"compare --strategies 1f1b,ddp --cuts 3 --samples 1M --price 2.5 {TINY_FLAGS}",
        ),
        (
            bubblesim.tune,
            {"global_batch": np.int64(4), "samples": 1000, "deadline": timedelta(days=1), "exhaustive": False, **TINY},
            f"tune --global-batch 4 --samples 1000 --deadline 1d {TINY_FLAGS}",
        ),
        (
            bubblesim.infer,
            {"workload": "sd15", "gpu": "a100", "gpus": 2, "steps": 4, "guidance": False, "resolution": (256, 512)},
            "infer --workload sd15 --gpu a100 --gpus 2 --steps 4 --guidance off --resolution 256x512",
        ),
        (
            bubblesim.run,
            {
                "workload": "sd15",
                "platform": "v100-2x8",
                "link": {"nic*": "1Gbps"},
                "ema": True,
                "freeze": ["up*", "mid*"],
            },
            "run --workload sd15 --platform v100-2x8 --link nic*=1Gbps --ema --freeze up* --freeze mid*",
        ),
    ],
)
def test_results_equal_the_json(program, function, keywords, command):
    results, expected = function(**keywords), printed(program, command)
    assert results.document == expected
    assert list(results) == expected["results"]
    assert results[0].settings.workload == keywords["workload"]
    assert results[0].peak_memory_bytes == expected["results"][0]["peak_memory_bytes"]


def test_descriptions_equal_the_json(program):
    changed = bubblesim.workload("sd15", set={"block_out_channels": [64, 64, 128, 128]})
    assert changed == printed(program, "workload sd15 --set block_out_channels=[64,64,128,128]")
    assert bubblesim.workload() == printed(program, "workload")
    assert bubblesim.platform("v100-2x8", route="0,8") == printed(program, "platform v100-2x8 --route 0,8")
    assert len(bubblesim.platform(gpu="h100", nodes=2).gpus) == 16


def test_a_sweep_is_the_same_from_a_file_a_dictionary_and_keywords(program, monkeypatch):
    Path("study.yaml").write_text(
        "workload: tiny-unet\nplatform: rtx3090-2\nmicrobatch-size: 2\ngrid: {in-flight: [default, 1], pp: [1, 2]}\n"
    )
    expected = printed(program, "sweep study.yaml --out cli")
    monkeypatch.setenv("PMI_RANK", "0")
    monkeypatch.setenv("PMI_SIZE", "2")
    grid = {"in_flight": [None, 1], "pp": range(1, 3)}
    assert bubblesim.sweep(Path("study.yaml"), out="kept").document == expected
    assert bubblesim.sweep(merge="kept").document == expected
    assert bubblesim.sweep({**TINY, "microbatch-size": 2, "grid": grid}).document == expected
    table = bubblesim.sweep(**TINY, microbatch_size=2, grid=grid).to_pandas()
    assert list(table["point.pp"]) == [1, 2, 1, 2]
    assert list(table["iteration_seconds_range.high"]) == [
        row["iteration_seconds_range"][1] for row in expected["results"]
    ]
    assert "devices" not in table


def test_offers_from_a_table_come_ranked():
    offers = pd.DataFrame([{"name": "dear", "price": 3, "nodes": 1}, {"name": "cheap", "price": 1}])
    results = bubblesim.sweep(
        workload="tiny-unet", gpu="a100", global_batch=8, samples="1M", strategies="ddp", offers=offers
    )
    assert [result.point.offer for result in results.ranked] == ["cheap", "dear"]
    table = results.to_pandas()
    assert list(table["rank"]) == [2, 1]
    assert list(table["worth_considering"]) == [False, True]
    assert "dear (ok), cheap (ok)" in repr(results)


def test_a_plan_built_in_python_takes_what_its_order_implies():
    Path("two.yaml").write_text("layers: [{name: a, forward_time: 10ms}, {name: b, forward_time: 10ms}]")
    stages = [Stage(0, 0, device=0), Stage(1, 1, device=1)]
    order = [[Action(stage, kind, microbatch) for kind in "FB" for microbatch in range(3)] for stage in range(2)]
    (result,) = bubblesim.run(plan=Plan(stages, order), workload="two.yaml", platform="rtx3090-2")
    assert result.label == "plan"
    assert result.compute_seconds + result.bubble_seconds == pytest.approx((3 + 1) * 0.030)
    with pytest.raises(bubblesim.InputError, match=r"^plan:.*deadlock"):
        bubblesim.run(plan=Plan(stages, [order[0][::-1], order[1]]), workload="two.yaml", platform="rtx3090-2")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bubblesim.run(**TINY, microbatchs=2), "did you mean '--microbatches'"),
        (lambda: bubblesim.run(workload="--json", platform="rtx3090-2"), "'--json'"),
        (lambda: bubblesim.run(workload=""), "is no value"),
        (lambda: bubblesim.sweep(**TINY, grid={"pq": [1]}), "^unknown key 'pq'"),
        (lambda: bubblesim.sweep("study.yaml", pp=2), "put it in the study's file"),
        (lambda: bubblesim.run(workload={"layers": 2, "heads": 4}), "takes no dictionary"),
        (lambda: bubblesim.sweep(**TINY, plan=Plan([], [])), "only run and compare"),
        (lambda: Plan([(0, 9, 0)], []), "is no stage"),
        (lambda: Plan([Stage(0, 9, 0, "full")], []), "is no stage"),
        (lambda: Plan([], [["0F0"]]), "is no action"),
        (lambda: bubblesim.platform("generate"), "./generate"),
    ],
)
def test_bad_input_raises_its_cause(call, message):
    with pytest.raises(bubblesim.InputError, match=message):
        call()


def test_warnings_reach_the_caller():
    with pytest.warns(bubblesim.BubblesimWarning, match="--shard-group has no effect") as caught:
        bubblesim.run(**TINY, strategy="ddp", shard_group=2)
    assert caught[0].filename == __file__


def test_fields_are_attributes_and_keywords_are_in_the_signature():
    (result,) = bubblesim.run(**TINY)
    assert result.latency_seconds is None
    assert result.cost is None
    with pytest.raises(AttributeError, match="iteration_seconds"):
        _ = result.seconds
    assert {"nic_rate", "global_batch", "deadline"} <= set(inspect.signature(bubblesim.tune).parameters)


def test_ctrl_c_gives_the_plans_so_far_and_leaves_python_working():
    script = """
import bubblesim
try:
    bubblesim.tune(workload="sdxl", platform="a100-8x8", global_batch=512, exhaustive=True, jobs=1)
except bubblesim.Interrupted as stop:
    print(stop.results.document.interrupted, stop.results[0].status)
print(len(bubblesim.run(workload="tiny-unet", platform="rtx3090-2")))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as python:

        def searched_seconds():
            for child in Path(f"/proc/{python.pid}/task/{python.pid}/children").read_text().split():
                ticks = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[11]
                yield int(ticks) / os.sysconf("SC_CLK_TCK")

        time.sleep(1)
        while python.poll() is None and max(searched_seconds(), default=0) < 2:
            time.sleep(0.1)
        python.send_signal(signal.SIGINT)
        assert python.communicate(timeout=120)[0] == "True ok\n1\n"


def test_the_example_notebook_runs_and_shows_a_report(checkout):
    notebook = nbformat.read(checkout / "examples/offers.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    shown = [
        output["data"]["text/html"] for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output
    ]
    assert "4 H100 nodes" in shown[0]
    assert "<iframe" in shown[1]
    assert "The cheapest offer is" in shown[1]
    assert "pulse" in shown[2]


def test_the_manuals_python_runs(checkout):
    blocks = re.findall(r"```python\n(.*?)```", (checkout / "docs/python.md").read_text(), re.DOTALL)
    done = subprocess.run([sys.executable, "-c", "".join(blocks)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "point.strategy" in done.stdout
