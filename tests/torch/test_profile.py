import json

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import toy_models
from bubblesim_torch import profiling
from support import ROOT, SMALL_UNET, bubblesim, profile, toy


def ends(edges):
    return [(edge["from"], edge["to"]) for edge in edges]


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("sd21", []),
        ("sdxl", ["--latent", "96x168", "--set", "transformer_layers_per_block=[1,1,2]"]),
        ("svd", ["--set", "num_frames=4", "--set", "layers_per_block=1"]),
        ("hunyuan-dit", ["--set", "num_layers=8"]),
        ("sd3", ["--set", "num_layers=3"]),
        ("flux", ["--set", "num_layers=2", "--set", "num_single_layers=2"]),
        ("qwen-image", ["--set", "num_layers=2", "--resolution", "512x768"]),
        ("sana", ["--set", "num_layers=2"]),
        ("dit-xl", ["--set", "num_layers=2"]),
        ("wan-i2v-14b", ["--set", "num_layers=2", "--resolution", "240x320", "--frames", "9"]),
        ("wan-1.3b", ["--set", "num_layers=2", "--set", "in_channels=48", "--set", "out_channels=48", "--frames", "5"]),
        ("wan-1.3b", ["--set", "num_layers=2", "--set", "expand_timesteps=true", "--frames", "5"]),
        ("hunyuan-video", ["--set", "num_layers=1", "--set", "num_single_layers=1", "--frames", "5"]),
        ("cogvideox-5b", ["--set", "num_layers=2", "--frames", "9"]),
        ("llama2-70b", ["--set", "num_hidden_layers=2", "--context", "512"]),
    ],
)
def test_agrees_with_the_built_in_model(tmp_path, preset, changes):
    profile(tmp_path / "trace.yaml", ROOT / f"workloads/{preset}.json", *changes, "--no-forms")
    traced, built = bubblesim("workload", tmp_path / "trace.yaml"), bubblesim("workload", preset, *changes)
    assert traced["parameters"] == built["parameters"]
    assert [skip["bytes"] for skip in traced["skips"]] == [skip["bytes"] for skip in built["skips"]]
    assert traced["forward_flops"] == pytest.approx(built["forward_flops"], rel=0.005)
    assert traced["saved_bytes"] == pytest.approx(built["saved_bytes"], rel=0.1)


def test_finds_a_unets_skips_residuals_and_conditioning(tmp_path):
    trace = profile(tmp_path / "trace.yaml", SMALL_UNET)
    assert ends(trace["skips"])[:3] == [
        ("time_embedding+conv_in", "up_blocks.2.resnets.1"),
        ("down_blocks.0.resnets.0", "up_blocks.2.resnets.0"),
        ("down_blocks.0.downsamplers.0", "up_blocks.1.resnets.1"),
    ]
    assert ends(trace["residuals"])[0] == ("down_blocks.1.attentions.0.norm", "down_blocks.1.attentions.0.proj_out")
    found = {edge["name"]: (edge["bytes"], edge["gradient"], len(edge["to"])) for edge in trace["conditioning"]}
    assert found == {"encoder_hidden_states": (77 * 32 * 2, False, 4), "time_embedding": (128 * 2, True, 11)}


def test_counts_a_plain_module_as_pytorch_does(tmp_path):
    trace = profile(tmp_path / "trace.yaml", toy("plain_unet"))
    model, example = toy_models.plain_unet()
    with FlopCounterMode(display=False) as counter:
        model(example).sum().backward()
    ops = [op for layer in trace["layers"] for op in layer["ops"]]
    flops = sum(op.get("flops", 0) * (1 + op.get("input_grad", 1) + op.get("weight_grad", 0)) for op in ops)
    assert flops == counter.get_total_flops()
    assert sum(layer["parameters"] for layer in trace["layers"]) == sum(p.numel() for p in model.parameters())
    assert ends(trace["skips"]) == [("first", "join"), ("second", "join")]


@pytest.mark.parametrize("name", ["recursive_unet", "hourglass"])
def test_finds_a_skip_at_each_level_of_a_recursive_unet(tmp_path, name):
    trace = profile(tmp_path / "trace.yaml", toy(name))
    assert [skip["bytes"] for skip in trace["skips"]] == [8 * side * side * 4 for side in (32, 16, 8, 4)]
    assert "residuals" not in trace


def test_notes_tied_and_frozen_weights(tmp_path):
    layers = {layer["name"]: layer for layer in profile(tmp_path / "trace.yaml", toy("awkward"))["layers"]}
    assert (layers["head"]["tied_to"], layers["head"]["tied_parameters"]) == ("embedding", 11 * 16)
    assert layers["reused@2"]["tied_to"] == "reused"
    assert layers["frozen"]["frozen_parameters"] == 17 * 16
    assert [op["flops"] for op in layers["blocks.0"]["ops"] if op["kind"] == "attention"] == [4 * 6 * 6 * 16]
    layers = profile(tmp_path / "trace.yaml", toy("half_frozen"))["layers"]
    assert [layer["output_gradient"] for layer in layers] == [False, False, True, True]


def test_granularity_can_be_chosen(tmp_path):
    whole = profile(tmp_path / "trace.yaml", SMALL_UNET, "--keep", "Transformer2DModel")
    assert "residuals" not in whole
    fine = profile(tmp_path / "trace.yaml", SMALL_UNET, "--split", "mid_block.resnets.*")
    assert ("mid_block.resnets.1.norm1", "mid_block.resnets.1.conv2") in ends(fine["residuals"])
    assert len(fine["skips"]) == len(whole["skips"]) == 6


def test_times_every_layer_at_every_batch_size(tmp_path):
    path = tmp_path / "trace.yaml"
    trace = profile(path, toy("awkward"), "--device", "cpu", "--batch-sizes", "3,1", "--repeats", "1")
    for layer in trace["layers"]:
        assert [timing["batch"] for timing in layer["timings"]] == [1, 3]
        for timing in layer["timings"]:
            assert timing["forward_time"] > 0
            assert (timing["weight_grad_time"] == 0) == (layer["name"] == "frozen")
    assert len(bubblesim("workload", path)["layers"]) == len(trace["layers"])
    assert trace["runtime"].keys() >= {"action_time", "message_time", "step_rate"}
    assert trace["runtime"]["streams"] == "per-direction"
    assert "runtime" not in profile(path, toy("awkward"), "--no-forms")


def test_a_model_that_reads_its_data_needs_a_device(tmp_path, capsys):
    assert profiling.main([toy("branching")]) == 2
    assert "give --device cpu" in capsys.readouterr().err
    assert len(profile(tmp_path / "trace.yaml", toy("branching"), "--device", "cpu", "--repeats", "1")["layers"]) == 2
    assert "holds for this input only" in capsys.readouterr().err


def test_warns_of_a_draw_from_pythons_random(tmp_path, capsys):
    assert len(profile(tmp_path / "trace.yaml", toy("drawing"))["layers"]) == 3
    assert "warning: the model draws from Python's random" in capsys.readouterr().err


def test_warns_that_a_quantised_config_is_traced_unquantised(tmp_path, capsys):
    config = {"_class_name": "DiTTransformer2DModel", "num_layers": 1, "quantization_config": {"load_in_8bit": True}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    profile(tmp_path / "trace.yaml", tmp_path, "--no-forms")
    assert "give bubblesim --weights" in capsys.readouterr().err


def test_figures_are_per_sample_where_one_sample_cannot_run(tmp_path):
    first = profile(tmp_path / "trace.yaml", toy("needs_two_samples"))["layers"][0]
    assert (first["output_bytes"], first["ops"][0]["flops"], first["parameters"]) == (4 * 4, 2 * 6 * 4, 7 * 4)


def test_inputs_can_be_given_by_shape(tmp_path):
    trace = profile(tmp_path / "trace.yaml", toy("without_inputs"), "--input", "input=4x5x6")
    assert trace["input_bytes"] == 5 * 6 * torch.float32.itemsize


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.json"], "missing.json: No such file"),
        ([toy("absent")], "cannot be imported"),
        ([toy("without_inputs")], "give each with --input"),
        ([toy("without_inputs"), "--input", "input=1x7"], "forward pass failed"),
        ([toy("with_lengths")], "it was not given lengths"),
        ([toy("checkpointed")], "turn off gradient checkpointing"),
        ([toy("plain_unet"), "--split", "Nothing"], "matches no module"),
        ([toy("plain_unet"), "--batch-sizes", "2"], "give --device too"),
        ([toy("plain_unet"), "--device", "abacus"], "try cpu or cuda"),
        ([SMALL_UNET, "--set", "layers_per_blok=2"], "no key 'layers_per_blok'"),
        ([SMALL_UNET, "--set", "inner_block_pairs=2"], "diffusers would leave these blocks out"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    assert profiling.main(arguments) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_config_may_name_only_a_model(tmp_path, capsys):
    (tmp_path / "config.json").write_text(json.dumps({"_class_name": "DiffusionPipeline"}), encoding="utf-16")
    assert profiling.main([str(tmp_path)]) == 2
    assert "has no model 'DiffusionPipeline'" in capsys.readouterr().err
