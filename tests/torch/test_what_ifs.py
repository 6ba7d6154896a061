"""A profiled trace under the options that change a model, against the built-in model under the same ones."""

import diffusers
import peft
import pytest
import torch

from support import ROOT, bubblesim, profile

MODELS = {
    "flux": ["--set", "num_layers=1", "--set", "num_single_layers=2"],
    "wan-1.3b": ["--set", "num_layers=3", "--frames", "17"],
    "sd15": ["--set", "layers_per_block=1"],
}
FROZEN = {"flux": "transformer_blocks.0", "wan-1.3b": "blocks.1", "sd15": "down_blocks.*"}
WHAT_IFS = [
    "--lora 16",
    "--lora 8 --lora-targets all --weights nf4",
    "--freeze {frozen}",
    "--precision 32",
    "--precision autocast",
    "--precision autocast --lora 16",
    "--precision fp8",
    "--kernels fused",
]


@pytest.mark.parametrize("preset", MODELS)
def test_a_what_if_agrees_with_the_built_in_model(tmp_path, preset):
    trace = tmp_path / "trace.yaml"
    profile(trace, ROOT / f"workloads/{preset}.json", *MODELS[preset])
    for what_if in WHAT_IFS:
        flags = what_if.format(frozen=FROZEN[preset]).split()
        traced, built = bubblesim("workload", trace, *flags), bubblesim("workload", preset, *MODELS[preset], *flags)
        assert traced["trained_parameters"] == built["trained_parameters"], what_if
        assert traced["state_bytes"] == pytest.approx(built["state_bytes"], rel=0.01), what_if
        assert traced["forward_flops"] == pytest.approx(built["forward_flops"], rel=0.005), what_if
        assert traced["saved_bytes"] == pytest.approx(built["saved_bytes"], rel=0.1), what_if
        assert traced["assumptions"] == []


def test_a_video_trace_exchanges_what_the_built_in_model_does(tmp_path):
    trace = tmp_path / "trace.yaml"
    profile(trace, ROOT / "workloads/wan-1.3b.json", *MODELS["wan-1.3b"], "--no-forms")
    job = ["run", "--gpu", "h100", "--strategy", "ddp", "--cp", "8", "--ring", "2", "--workload"]
    traced, built = (bubblesim(*job, *model)["results"][0] for model in ([trace], ["wan-1.3b", *MODELS["wan-1.3b"]]))
    assert traced["collective_bytes"] == built["collective_bytes"]


def wan_with_adapters():
    model = diffusers.WanTransformer3DModel(num_layers=3, num_attention_heads=12, ffn_dim=8960)
    adapters = peft.LoraConfig(r=16, target_modules=["to_q", "to_k", "to_v", "to_out.0"])
    inputs = {"hidden_states": torch.randn(1, 16, 5, 60, 104), "encoder_hidden_states": torch.randn(1, 512, 4096)}
    return peft.get_peft_model(model, adapters), inputs | {"timestep": torch.tensor([1])}


def test_pefts_adapters_leave_the_blocks_whole(tmp_path):
    trace = tmp_path / "trace.yaml"
    layers = profile(trace, f"{__file__}:wan_with_adapters", "--dtype", "bfloat16", "--no-forms")["layers"]
    assert len(layers) == 3 + 2
    job = ["run", "--gpu", "h100", "--gpus-per-node", "1", "--strategy", "ddp", "--recompute", "full", "--workload"]
    traced, built = (
        bubblesim(*job, *model)["results"][0]["peak_memory_bytes"]
        for model in ([trace], ["wan-1.3b", *MODELS["wan-1.3b"], "--lora", "16"])
    )
    assert traced == pytest.approx(built, rel=0.1)
