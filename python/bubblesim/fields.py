# Written by scripts/reference from the program's declarations.
from typing import Any


class Fields:
    strategy: str
    label: str
    settings: Any
    status: str
    reason: str
    iteration_seconds: float | None
    iteration_seconds_range: list[float] | None
    samples_per_second: float | None
    latency_seconds: float | None
    latency_seconds_range: list[float] | None
    tie_margin: float | None
    gpus_in_use: int | None
    gpus_in_cluster: int | None
    gpus_paid_for: int | None
    price: float | None
    mfu: float | None
    mfu_range: list[float] | None
    days: float | None
    days_range: list[float] | None
    cost: float | None
    cost_range: list[float] | None
    cost_per_million_samples: float | None
    cost_per_million_samples_range: list[float] | None
    cost_per_image: float | None
    cost_per_image_range: list[float] | None
    meets_deadline: bool | None
    faster_network: Any
    speedup: float | None
    images_per_second: float | None
    bytes: float | None
    idle_fraction: float | None
    approximate_steps: int | None
    approximate_spans: list[Any] | None
    compute_seconds: float | None
    bubble_seconds: float | None
    bubble_fraction: float | None
    exposed_communication_seconds: float | None
    pipeline_bytes_per_sample: Any
    collective_bytes: float | None
    cut_bytes: float | None
    tau1: int | None
    tau2: int | None
    tau1_from: str | None
    notes: list[Any] | None
    inter_node_bytes: float | None
    peak_memory_bytes: float | None
    memory_verdict: str | None
    host_memory_bytes: float | None
    host_copy_bytes: float | None
    gpu_profiles: list[Any] | None
    bottleneck: str | None
    bottleneck_cause: str | None
    critical_path: Any
    assumptions: list[Any] | None
    runs_in: list[Any] | None
    collectives: str | None
    collective_algorithms: Any
    links: list[Any] | None
    devices: list[Any] | None
    stages: list[Any] | None
    lower_bound_seconds: float | None
    schedule_source: str | None
    schedule_quality: str | None
    schedule_gap: float | None
    recomputation: list[Any] | None
    recomputed_blocks: int | None
    planning_notes: list[Any] | None
    paper_iteration_seconds: float | None
    paper_memory_bytes: float | None
    rerun: str | None
    rank: int | None
    tie: bool | None
    search: Any
    point: Any
