# Written by scripts/reference from the program's declarations.
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal, TypedDict

from .plans import Plan

File = str | os.PathLike[str]
Quantity = str | float

REPEATED = ["freeze", "link", "nccl", "route", "set"]
SIZES = ["latent", "resolution"]


class Shared(TypedDict, total=False):
    workload: File | None
    latent: Quantity | Iterable[str | int] | None
    resolution: Quantity | Iterable[str | int] | None
    context: int | None
    frames: int | None
    set: str | Iterable[str] | Mapping[str, Any] | None
    precision: Quantity | None
    weights: Literal["fp8", "int8", "nf4"] | None
    attention: Literal["fused", "plain", "flash2", "flash3"] | None
    kernels: Literal["eager", "fused"] | None
    encoders: Literal["none", "resident", "step"] | None
    platform: File | None
    link: str | Iterable[str] | Mapping[str, Any] | None
    leave_out: Quantity | Iterable[str | int] | None
    stack: File | None
    collectives: Literal["nccl", "ring"] | None
    price: Quantity | None
    gpu: File | None
    nodes: int | None
    speed: Quantity | None
    memory: Quantity | None
    gpus_per_node: int | None
    intra_node: Literal["nvswitch", "cube-mesh", "mesh", "nvlink-pairs", "pcie"] | None
    intra_rate: Quantity | None
    intra_latency: Quantity | timedelta | None
    pcie_rate: Quantity | None
    bridge_rate: Quantity | None
    host_memory_rate: Quantity | None
    p2p: bool | Literal["on", "off"] | None
    nics: int | None
    nic_rate: Quantity | None
    network_latency: Quantity | timedelta | None
    oversubscription: Quantity | None
    nodes_per_switch: int | None
    samples: Quantity | None
    charge: Literal["used", "all"] | None
    strategy: Quantity | None
    strategies: Quantity | Iterable[str | int] | None
    ring: int | None
    cuts: Quantity | Iterable[str | int] | None
    reserve: Quantity | None


class Training(Shared, total=False):
    context_gradient: bool | None
    sequence_parallel: bool | None
    scatter_gather: bool | None
    gradient_precision: Quantity | None
    optimizer: Literal["adam", "adam8", "sgd", "sgd-momentum", "adafactor"] | None
    ema: bool | None
    lora: int | None
    lora_targets: Literal["attention", "all"] | None
    lora_dropout: Quantity | None
    freeze: str | Iterable[str] | None
    pp: int | None
    dp: int | None
    tp: int | None
    cp: int | None
    microbatch_size: int | None
    microbatches: int | None
    global_batch: int | None
    partition: Literal["balanced", "blockwise", "unet-blocks", "mirrored"] | None
    chunks: int | None
    waves: int | None
    skips: Literal["relay", "direct", "stack"] | None
    transfers: Literal["overlap", "blocking", "rendezvous"] | None
    layout: Literal["dp-inside", "pp-inside"] | None
    recompute: Literal["none", "full", "selective", "adaptive", "per-op", "blocks"] | None
    in_flight: int | None
    sharding: Literal["none", "optimizer", "gradients", "weights"] | None
    shard_group: int | None
    sharding_style: Literal["ideal", "deepspeed", "fsdp", "fsdp-no-sync"] | None
    bucket: Quantity | None
    offload: Quantity | Iterable[str | int] | None
    swap_blocks: int | None
    step_in_backward: bool | None
    exportable: bool | None
    lambda_: Quantity | None
    ordering: Literal["timed", "slots"] | None
    solver_nodes: int | None
    effort: Quantity | None
    min_lead: Quantity | None
    without: Quantity | Iterable[str | int] | None


class Run(Training, total=False):
    schedule: File | None
    plan: File | Plan | None
    trace: File | None
    report: File | None
    export: File | None
    save_plan: File | None
    export_schedule: File | None


class Tune(Training, total=False):
    top: int | None
    auto_tries: int | None
    exhaustive: bool | None
    objective: Literal["time", "cost"] | None
    deadline: Quantity | timedelta | None
    faster_nic: Quantity | None
    jobs: int | None
    trace: File | None
    report: File | None
    export: File | None
    save_plan: File | None
    export_schedule: File | None


class Infer(Shared, total=False):
    gpus: int | None
    images: int | None
    steps: int | None
    guidance: bool | Literal["on", "off"] | None
    encode_time: Quantity | timedelta | None
    decode_time: Quantity | timedelta | None
    cfg_split: bool | Literal["on", "off"] | None
    ulysses: int | None
    shard_weights: bool | None
    warmup: int | None
    stride: int | None
    patches: int | None
    split: Literal["balanced", "inner-outer"] | None
    discrepancy: File | None
    window: int | None
    threshold: Quantity | None
    tau_cap: int | None
    split_steps: int | None
    trace: File | None
    report: File | None
    export: File | None


class SweepFlags(TypedDict, total=False):
    out: File | None
    jobs: int | None
    shard: Quantity | None
    merge: File | None
    restart: bool | None
    export: File | None


class Sweep(SweepFlags, Training, total=False):
    gpus: int | None
    images: int | None
    steps: int | None
    guidance: bool | Literal["on", "off"] | None
    encode_time: Quantity | timedelta | None
    decode_time: Quantity | timedelta | None
    cfg_split: bool | Literal["on", "off"] | None
    ulysses: int | None
    shard_weights: bool | None
    warmup: int | None
    stride: int | None
    patches: int | None
    split: Literal["balanced", "inner-outer"] | None
    discrepancy: File | None
    window: int | None
    threshold: Quantity | None
    tau_cap: int | None
    split_steps: int | None
    top: int | None
    auto_tries: int | None
    exhaustive: bool | None
    objective: Literal["time", "cost"] | None
    deadline: Quantity | timedelta | None
    faster_nic: Quantity | None
    schedule: File | None
    plan: File | Plan | None
    name: str | None
    command: Literal["run", "tune", "infer"] | None
    offers: Iterable[Mapping[str, Any]] | None
    grid: Mapping[str, Iterable[Any]] | None


class Workload(TypedDict, total=False):
    latent: Quantity | Iterable[str | int] | None
    resolution: Quantity | Iterable[str | int] | None
    context: int | None
    context_gradient: bool | None
    frames: int | None
    set: str | Iterable[str] | Mapping[str, Any] | None
    sequence_parallel: bool | None
    scatter_gather: bool | None
    precision: Quantity | None
    weights: Literal["fp8", "int8", "nf4"] | None
    gradient_precision: Quantity | None
    optimizer: Literal["adam", "adam8", "sgd", "sgd-momentum", "adafactor"] | None
    ema: bool | None
    attention: Literal["fused", "plain", "flash2", "flash3"] | None
    kernels: Literal["eager", "fused"] | None
    lora: int | None
    lora_targets: Literal["attention", "all"] | None
    lora_dropout: Quantity | None
    freeze: str | Iterable[str] | None
    encoders: Literal["none", "resident", "step"] | None
    tp: Quantity | None
    save_trace: File | None


class Platform(TypedDict, total=False):
    link: str | Iterable[str] | Mapping[str, Any] | None
    route: str | Iterable[str] | None
    gpu: File | None
    nodes: int | None
    speed: Quantity | None
    memory: Quantity | None
    gpus_per_node: int | None
    intra_node: Literal["nvswitch", "cube-mesh", "mesh", "nvlink-pairs", "pcie"] | None
    intra_rate: Quantity | None
    intra_latency: Quantity | timedelta | None
    pcie_rate: Quantity | None
    bridge_rate: Quantity | None
    host_memory_rate: Quantity | None
    p2p: bool | Literal["on", "off"] | None
    nics: int | None
    nic_rate: Quantity | None
    network_latency: Quantity | timedelta | None
    oversubscription: Quantity | None
    nodes_per_switch: int | None
