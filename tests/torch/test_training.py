"""Exported plans on gloo processes, against plain autograd in one process and the simulator's byte counts."""

import json
import subprocess
import sys

import pytest

from support import ENVIRONMENT, ROOT, SMALL_UNET, TESTS, bubblesim, profile, toy

# In double precision, only the order of the sums differs from one process.
UNET = (SMALL_UNET, "--latent", "8", "--context", "5", "--dtype", "float64")
AWKWARD = (toy("awkward"), "--dtype", "float64")
PLAIN = (toy("plain_unet"), "--dtype", "float64")
HALF_FROZEN = (toy("half_frozen"), "--dtype", "float64")
WEIGHTED = (toy("weighted"), "--dtype", "float64")
# Planned on the simulator's own model of the config, whose widest type is this.
BUILT_IN = (SMALL_UNET, "--latent", "8", "--context", "5", "--dtype", "float32")

CASES = {
    "1f1b": (UNET, "--pp 2 --strategy 1f1b"),
    "pulse": (UNET, "--pp 2 --strategy pulse"),
    "auto": (UNET, "--pp 2 --strategy auto --exportable"),
    "zbv, recomputed": (UNET, "--pp 2 --strategy zbv --recompute full"),
    "interleaved": (UNET, "--pp 2 --strategy interleaved"),
    "stacked skips": (UNET, "--pp 2 --strategy pulse --skips stack"),
    "built in": (BUILT_IN, "--pp 2 --strategy pulse"),
    "built in, cut at blocks": (BUILT_IN, "--pp 2 --strategy interleaved --cuts 4,5,19 --recompute full"),
    "plain": (PLAIN, "--pp 2 --strategy pulse"),
    "awkward": (AWKWARD, "--pp 2 --strategy 1f1b"),
    "awkward, split backward": (AWKWARD, "--pp 2 --strategy zbv"),
    "frozen stage": (HALF_FROZEN, "--pp 2 --strategy zero-bubble --cuts 2"),
    "ddp": (AWKWARD, "--pp 1 --dp 2 --strategy ddp"),
    "replicas inside": (AWKWARD, "--pp 2 --dp 2 --strategy zero-bubble"),
    "stages inside": (PLAIN, "--pp 2 --dp 2 --strategy pulse --layout pp-inside"),
    "trained by the loss": (WEIGHTED, "--pp 2 --strategy zbv"),
    "trained by the loss, replicas": (WEIGHTED, "--pp 2 --dp 2 --strategy 1f1b"),
    "relayed twice": (PLAIN, "--pp 4 --strategy 1f1b"),
}


def plan_case(folder, name, traces):
    model, flags = CASES[name]
    workload = [SMALL_UNET, "--latent", 8, "--context", 5, "--precision", 32]
    if model != BUILT_IN:
        if model not in traces:
            traces[model] = folder / f"trace{len(traces)}.yaml"
            profile(traces[model], *model)
        workload = [traces[model]]
    case = {"model": model, "plan": str(folder / f"{name}.yaml"), "schedule": str(folder / f"{name}.csv")}
    flags += " --platform v100-2x8 --microbatch-size 2 --microbatches 4" + ("" if "--dp" in flags else " --dp 1")
    outputs = "--save-plan", case["plan"], "--export-schedule", case["schedule"]
    return case | {"result": bubblesim("run", "--workload", *workload, *flags.split(), *outputs)["results"][0]}


def train(folder, cases, ranks):
    folder.mkdir()
    (folder / "cases.json").write_text(json.dumps(cases))
    environment = ENVIRONMENT | {"PYTHONPATH": str(ROOT / "scripts")}
    command = [sys.executable, TESTS / "run_cases.py", folder]
    processes = [subprocess.Popen([*command, str(rank), str(ranks)], env=environment) for rank in range(ranks)]
    try:
        assert [process.wait(timeout=600) for process in processes] == [0] * ranks
    finally:
        for process in processes:
            process.kill()
    reports = [json.loads((folder / f"report{rank}.json").read_text()) for rank in range(ranks)]
    return {name: (case["result"], [report[name] for report in reports]) for name, case in cases.items()}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """All cases share their processes, since importing PyTorch takes longer than any of them."""
    folder = tmp_path_factory.mktemp("training")
    traces = {}
    cases = {name: plan_case(folder, name, traces) for name in CASES}
    found = {}
    for ranks in (2, 4):
        chosen = {name: case for name, case in cases.items() if len(case["result"]["devices"]) == ranks}
        found |= train(folder / str(ranks), chosen, ranks)
    return found


@pytest.mark.parametrize("name", CASES)
def test_gradients_and_weights_equal_those_of_one_process(outcomes, name):
    tolerance = 1e-4 if CASES[name][0] == BUILT_IN else 1e-11
    for report in outcomes[name][1]:
        assert report["gradient_error"] < tolerance
        assert report["loss_error"] < tolerance
        assert report["weight_error"] < tolerance


@pytest.mark.parametrize("name", CASES)
def test_bytes_sent_equal_the_simulators(outcomes, name):
    result, reports = outcomes[name]
    samples = result["settings"]["dp"] * result["settings"]["microbatches"] * result["settings"]["microbatch_size"]
    assert sum(report["bytes"] for report in reports) == result["pipeline_bytes_per_sample"]["total"] * samples


def test_the_loss_may_use_only_parameters_whose_gradients_are_kept(outcomes):
    earlier, outside = outcomes["trained by the loss, replicas"][1][-1]["refusals"]
    assert "blocks.0.weight, which another rank trains" in earlier
    assert "outside the model" in outside
    assert outcomes["trained by the loss"][1][0]["refusals"] == ["", ""]


def test_the_fold_keeps_its_skips(outcomes):
    skip_bytes = {name: result["pipeline_bytes_per_sample"]["skip"] for name, (result, _) in outcomes.items()}
    assert skip_bytes["pulse"] == 0
    assert skip_bytes["1f1b"] > 0
    assert skip_bytes["stacked skips"] > 0
