"""Exported configs, as Accelerate's own launcher and plugins read them."""

import os
import re
from unittest import mock

import accelerate.utils
import pytest
import torch
from accelerate.commands import launch
from accelerate.utils.launch import prepare_multi_gpu_env

from support import bubblesim


def launched(folder, flags):
    """The launcher's arguments on the second node, and the environment that it gives each process."""
    job = "--workload sd15 --platform a100-2x8-ethernet --global-batch 64 --microbatch-size 2"
    bubblesim("run", *job.split(), *flags.split(), "--export", folder)
    words = ["--config_file", str(folder / "accelerate.yaml"), "--machine_rank", "1", "--main_process_ip", "first"]
    arguments, _, _ = launch._validate_launch_command(launch.launch_command_parser().parse_args([*words, "train.py"]))
    return arguments, prepare_multi_gpu_env(arguments)


def advised(folder, name):
    """What the note tells the script to construct."""
    call = re.search(rf"\b{name}\(.*?\)", (folder / "LAUNCH.md").read_text())
    return eval(call[0], vars(accelerate.utils).copy())


def test_ddp_loads(tmp_path):
    arguments, environment = launched(tmp_path, "--strategy ddp --precision autocast --bucket 50MiB")
    assert (arguments.multi_gpu, arguments.use_fsdp) == (True, False)
    assert (arguments.nnodes, arguments.nproc_per_node, arguments.node_rank) == ("2", "8", 1)
    assert environment["ACCELERATE_MIXED_PRECISION"] == "bf16"
    assert advised(tmp_path, "DistributedDataParallelKwargs").bucket_cap_mb == 50


def test_32_bits_stay_a_word_in_yaml(tmp_path):
    assert launched(tmp_path, "--strategy ddp --precision 32")[1]["ACCELERATE_MIXED_PRECISION"] == "no"


@pytest.mark.parametrize(
    ("flags", "reshards", "groups"),
    [
        ("--strategy hsdp", True, (2, 8)),
        ("--strategy hsdp --shard-group 4", True, (4, 4)),
        ("--strategy fsdp", True, (1, 1)),
        ("--strategy zero2 --sharding-style fsdp", False, (1, 1)),
    ],
)
def test_fsdp_and_hsdp_load(tmp_path, flags, reshards, groups):
    arguments, environment = launched(tmp_path, flags)
    assert arguments.use_fsdp
    assert (arguments.nnodes, arguments.nproc_per_node) == ("2", "8")
    with mock.patch.dict(os.environ, environment):
        plugin, mesh = accelerate.FullyShardedDataParallelPlugin(), accelerate.ParallelismConfig()
    assert (plugin.fsdp_version, plugin.reshard_after_forward) == (2, reshards)
    assert plugin.auto_wrap_policy is torch.distributed.fsdp.wrap.transformer_auto_wrap_policy
    assert (mesh.dp_replicate_size, mesh.dp_shard_size) == groups
    accumulation = advised(tmp_path, "GradientAccumulationPlugin")
    assert (accumulation.num_steps, accumulation.sync_each_batch) == (2, True)
    assert not advised(tmp_path, "AutocastKwargs").enabled
