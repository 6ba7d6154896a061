"""Exported plans on gloo processes, against plain autograd in one process and the simulator's byte counts."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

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
    "direct skips": (UNET, "--pp 2 --strategy interleaved --chunks 3 --skips direct"),
    "direct past a rank": (UNET, "--pp 4 --strategy zbv --skips direct"),
    "as the first release saved it": (UNET, "--pp 2 --strategy hanayo"),
    "sharded, with a whole optimizer": (AWKWARD, "--pp 1 --dp 2 --strategy zero1"),
}

# Trained with the pipeline's own optimizer. The errors are those of the type's rounding.
HALF = (SMALL_UNET, "--latent", "16", "--context", "5", "--dtype", "float16")
BRAIN = (SMALL_UNET, "--latent", "16", "--context", "5", "--dtype", "bfloat16")
TRANSFORMER = (f"{ROOT}/scripts/examples/small_uvit.py:build", "--dtype", "bfloat16")
PLANNED = {
    "float16, direct": (HALF, "--pp 2 --strategy interleaved --skips direct", 0.01),
    "bfloat16, auto": (BRAIN, "--pp 2 --strategy auto --exportable", 0.06),
    "float16, sharded": (HALF, "--pp 1 --dp 2 --strategy zero1 --bucket 300kB", 0.01),
    "bfloat16, split": (TRANSFORMER, "--pp 2 --strategy zbv --skips direct", 0.06),
    "bfloat16, recomputed": (TRANSFORMER, "--pp 2 --strategy gpipe --recompute full", 0.06),
    "all three": (BRAIN, "--pp 2 --dp 2 --strategy 1f1b --skips direct --sharding optimizer", 0.06),
    "exact, tied": (AWKWARD, "--pp 2 --dp 2 --strategy 1f1b --skips direct --sharding optimizer", 1e-11),
    "exact, by the loss": (WEIGHTED, "--pp 1 --dp 2 --strategy zero1", 1e-11),
}
REAL_SIZED = [name for name in PLANNED if not name.startswith("exact")]
CHECKS = {
    "against_one_process": CASES,
    "as_planned": PLANNED,
    "refusals": {"refusals": ((toy("plain_unet"),), "--pp 2 --strategy 1f1b")},
}


def plan_case(folder, name, traces, model, flags):
    workload = [SMALL_UNET, "--latent", 8, "--context", 5, "--precision", 32]
    if model != BUILT_IN:
        if model not in traces:
            traces[model] = folder / f"trace{len(traces)}.yaml"
            profile(traces[model], *model)
        workload = [traces[model]]
    case = {"model": model, "plan": str(folder / f"{name}.yaml"), "schedule": str(folder / f"{name}.csv")}
    flags += " --platform v100-2x8 --microbatch-size 2 --microbatches 4" + ("" if "--dp" in flags else " --dp 1")
    outputs = "--save-plan", case["plan"], "--export-schedule", case["schedule"]
    result = bubblesim("run", "--workload", *workload, *flags.split(), *outputs)["results"][0]
    if "first release" in name:
        plan = yaml.safe_load(Path(case["plan"]).read_text())
        del plan["streams"], plan["finish_order"]
        Path(case["plan"]).write_text(yaml.safe_dump(plan))
    return case | {"result": result}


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
    cases = {
        name: plan_case(folder, name, traces, *case[:2]) | {"check": check}
        for check, named in CHECKS.items()
        for name, case in named.items()
    }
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


@pytest.mark.parametrize("name", [*CASES, *PLANNED])
def test_bytes_sent_equal_the_simulators(outcomes, name):
    result, reports = outcomes[name]
    samples = result["settings"]["dp"] * result["settings"]["microbatches"] * result["settings"]["microbatch_size"]
    assert sum(report["bytes"] for report in reports) == result["pipeline_bytes_per_sample"]["total"] * samples


def test_the_loss_may_use_only_parameters_whose_gradients_are_kept(outcomes):
    for report in outcomes["trained by the loss, replicas"][1]:
        earlier, outside = report["refusals"]
        assert "blocks.0.weight, which another rank trains" in earlier
        assert "outside the model" in outside
    assert outcomes["trained by the loss"][1][0]["refusals"] == ["", ""]


def test_the_fold_keeps_its_skips(outcomes):
    skip_bytes = {name: result["pipeline_bytes_per_sample"]["skip"] for name, (result, _) in outcomes.items()}
    assert skip_bytes["pulse"] == 0
    assert skip_bytes["1f1b"] > 0
    assert skip_bytes["stacked skips"] > 0


def test_direct_skips_pass_the_ranks_between_by(outcomes):
    direct = outcomes["direct past a rank"][0]["pipeline_bytes_per_sample"]
    assert direct["skip"] + direct["conditioning"] > 0
    assert outcomes["bfloat16, auto"][0]["settings"]["skips"] == "direct"


@pytest.mark.parametrize("name", PLANNED)
def test_the_planned_optimizer_applies_the_clipped_gradients_of_one_process(outcomes, name):
    for report in outcomes[name][1]:
        assert max(report["gradient_error"], report["norm_error"], report["weight_error"]) < PLANNED[name][2]


def test_replicas_divide_the_optimizers_state(outcomes):
    whole, shards = (sorted(r["stepped"] for r in outcomes[n][1]) for n in ("float16, direct", "float16, sharded"))
    assert sum(shards) == sum(whole)
    assert shards[1] - shards[0] < 100


@pytest.mark.parametrize("name", REAL_SIZED)
def test_the_loss_falls_for_twenty_steps(outcomes, name):
    curves = [report["losses"] for report in outcomes[name][1] if report["losses"]]
    losses = [sum(step) for step in zip(*curves, strict=True)]
    assert len(losses) == 20
    assert all(later < earlier for earlier, later in itertools.pairwise(losses))


@pytest.mark.parametrize("name", PLANNED)
def test_a_resumed_run_equals_an_unbroken_one(outcomes, name):
    for report in outcomes[name][1]:
        assert report["resumed_equal"]
        assert report["resumed_losses"] == report["losses"][17:]
        assert report["extra"] == {"step": 17}


@pytest.mark.parametrize("name", REAL_SIZED)
def test_live_tensors_stay_within_a_tenth_of_the_predicted_peak(outcomes, name):
    result, reports = outcomes[name]
    predicted = [device["peak_memory_bytes"] for device in result["devices"]]
    assert [report["peak"] for report in reports] == pytest.approx(predicted, rel=0.1)


@pytest.mark.parametrize(
    ("occasion", "reason"),
    [
        ("plan", "missing.yaml: No such file"),
        ("model", "rank 1 has another model than rank 0"),
        ("inputs", "give torch.float32 (8, 3, 8, 8), as planned"),
        ("loss", "division by zero"),
        ("backward", "modified by an inplace operation"),
        ("mixed", "ranks 0 and 1 are from different saves"),
        ("absent", "nowhere/rank1.pt: No such file"),
    ],
)
def test_a_refusal_on_one_rank_ends_all_with_its_reason(outcomes, occasion, reason):
    for report in outcomes["refusals"][1]:
        assert reason in report[occasion]
        assert report["afterwards"] == ""


def test_warns_that_device_id_puts_all_peers_on_one_stream(outcomes):
    assert all("given device_id" in report["device_id"] for report in outcomes["refusals"][1])


def test_a_checkpoint_that_was_half_replaced_still_loads(outcomes):
    assert [report["half replaced"] for report in outcomes["refusals"][1]] == ["", ""]
