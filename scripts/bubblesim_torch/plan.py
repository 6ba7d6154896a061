"""Reads a plan that `bubblesim --save-plan` wrote, and refuses what the pipeline cannot honour."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import yaml

from .errors import InputError
from .files import read_text

NEWEST_FORMAT = 1
DEFAULT_BUCKET_BYTES = 25 << 20
ACTION = re.compile(r"(\d+)([FBIW])(\d+)")
PLAN_KEYS = (
    *("format", "workload", "inputs", "dp", "tp", "microbatch_size", "microbatches", "layout", "skips", "transfers"),
    *("sharding", "shard_group", "sharding_style", "bucket_bytes", "stages", "order", "streams", "finish_order"),
)
STAGE_KEYS = ("device", "first_layer", "last_layer", "first_layer_name", "module", "recompute")


class Action(NamedTuple):
    stage: int
    kind: str
    microbatch: int

    def __str__(self) -> str:
        return f"{self.stage}{self.kind}{self.microbatch}"


@dataclass(frozen=True)
class StagePlan:
    device: int
    first_layer: int
    last_layer: int
    first_layer_name: str
    module: str
    recompute: tuple[str, ...]  # Names of layers


@dataclass(frozen=True)
class Plan:
    dp: int
    microbatch_size: int
    microbatches: int
    dp_inside: bool
    skips: str
    bucket_bytes: float
    stages: list[StagePlan]
    order: list[list[Action]]
    shards_optimizer: bool = False
    shares_streams: bool = False  # The messages of two ranks take turns, whatever their direction.
    finish_order: tuple[int, ...] = ()  # The device of each action, as they ended in the simulation

    @property
    def pp(self) -> int:
        return len(self.order)

    def rank(self, replica: int, device: int) -> int:
        return device * self.dp + replica if self.dp_inside else replica * self.pp + device


class Entry:
    """A value in the plan's file, which knows its line and key."""

    def __init__(self, node: Any, file: str, key: str) -> None:
        self.node, self.file, self.key = node, file, key

    def fail(self, message: str) -> NoReturn:
        raise InputError(f"{self.file}:{self.node.start_mark.line + 1}: {self.key}: {message}")

    def map(self, known: tuple[str, ...] | None = None) -> dict[str, "Entry"]:
        if not isinstance(self.node, yaml.MappingNode):
            self.fail("expected keys with values here; save the plan again")
        entries: dict[str, Entry] = {}
        for key_node, node in self.node.value:
            key = Entry(key_node, self.file, self.key)
            if known is not None and key.text() not in known:
                nearest = difflib.get_close_matches(key.text(), known, 1, 0)[0]
                key.fail(f"unknown key {key.text()!r}; did you mean {nearest!r}?")
            if key.text() in entries:
                key.fail(f"repeats the key {key.text()!r}; keep one")
            entries[key.text()] = Entry(node, self.file, key.text())
        return entries

    def find(self, key: str) -> "Entry | None":
        entry = self.map().get(key)
        return entry if entry and not entry.node.tag.endswith(":null") else None

    def at(self, key: str) -> "Entry":
        return self.find(key) or self.fail(f"{key!r} is missing; save the plan again")

    def items(self) -> list["Entry"]:
        if not isinstance(self.node, yaml.SequenceNode) or not self.node.value:
            self.fail("expected a list here; save the plan again")
        return [Entry(node, self.file, self.key) for node in self.node.value]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            self.fail("expected a single value here; save the plan again")
        return str(self.node.value)

    def integer(self, least: int) -> int:
        if not re.fullmatch(r"\d{1,15}(\.0*)?", self.text()) or float(self.text()) < least:
            self.fail(f"give a whole number from {least}")
        return int(float(self.text()))

    def count(self, key: str, otherwise: int) -> int:
        return entry.integer(1) if (entry := self.find(key)) else otherwise

    def word(self, key: str, otherwise: str) -> str:
        return entry.text() if (entry := self.find(key)) else otherwise

    def supported(self, key: str, *words: str) -> str:
        """The first word is the default."""
        word = self.word(key, words[0])
        if word not in words:
            self.at(key).fail(f"the pipeline runs {' or '.join(words)}, not {word}; plan with --exportable")
        return word


def read_plan(path: str | Path, schedule: str | Path | None = None) -> Plan:
    """`schedule` is the CSV that was exported with the plan. It must hold the same order."""
    try:
        root = yaml.compose(read_text(path), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        line = f":{mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(f"{path}{line}: not valid YAML or JSON; save the plan again") from error
    if root is None:
        raise InputError(f"{path}: the file is empty; write it with --save-plan")
    top = Entry(root, str(path), "plan")
    if top.count("format", 1) > NEWEST_FORMAT:
        top.at("format").fail(f"newer than this package, which reads up to {NEWEST_FORMAT}; upgrade it")
    top.map(PLAN_KEYS)
    if top.count("tp", 1) > 1:
        top.at("tp").fail("the pipeline has no tensor parallelism; plan with --tp 1")
    dp = top.count("dp", 1)
    sharded = top.supported("sharding", "none", "optimizer") == "optimizer"
    if sharded and 1 < top.count("shard_group", dp) < dp:
        top.at("shard_group").fail("the pipeline shards among all replicas; plan without --shard-group")
    top.supported("transfers", "overlap")
    plan = Plan(
        dp=dp,
        microbatch_size=top.count("microbatch_size", 1),
        microbatches=top.at("microbatches").integer(1),
        dp_inside=top.supported("layout", "dp-inside", "pp-inside") == "dp-inside",
        skips=top.supported("skips", "relay", "direct", "stack"),
        bucket_bytes=bucket.integer(0) if (bucket := top.find("bucket_bytes")) else DEFAULT_BUCKET_BYTES,
        stages=[read_stage(entry) for entry in top.at("stages").items()],
        order=[read_row(entry.text(), entry.fail) for entry in top.at("order").items()],
        shards_optimizer=sharded and top.count("shard_group", dp) > 1 and dp > 1,
        shares_streams=top.supported("streams", "per-direction", "per-pair") == "per-pair",
        finish_order=read_devices(ends) if (ends := top.find("finish_order")) else (),
    )
    check_order(plan, top.at("order"))
    if schedule is not None:
        check_schedule(plan, schedule)
    return plan


def read_stage(entry: Entry) -> StagePlan:
    entry.map(STAGE_KEYS)
    recompute = found.map() if (found := entry.find("recompute")) else {}
    for choice in recompute.values():
        if choice.node.value not in ("full", "none"):
            choice.fail("the pipeline recomputes whole layers only; plan with --recompute full or none")
    whole = tuple(name for name, choice in recompute.items() if choice.text() == "full")
    first, last = entry.at("first_layer").integer(0), entry.at("last_layer").integer(0)
    names = entry.word("first_layer_name", ""), entry.word("module", "")
    return StagePlan(entry.at("device").integer(0), first, last, *names, whole)


def read_row(text: str, fail: Callable[[str], NoReturn]) -> list[Action]:
    actions = []
    for cell in filter(None, re.split(r'[\s,;"]+', text)):
        parts = ACTION.fullmatch(cell.upper()) or fail(f"{cell[:40]!r} is no action; write it like 0F3")
        actions.append(Action(int(parts[1]), parts[2], int(parts[3])))
    return actions


def read_devices(entry: Entry) -> tuple[int, ...]:
    cells = entry.text().replace(",", " ").split()
    if not all(re.fullmatch(r"\d{1,9}", cell) for cell in cells):
        entry.fail("expected the numbers of devices; save the plan again, or delete this key")
    return tuple(map(int, cells))


def check_order(plan: Plan, entry: Entry) -> None:
    kinds: dict[tuple[int, int], str] = {}
    for device, row in enumerate(plan.order):
        if not row:
            entry.fail(f"device {device} has nothing to do; save the plan again")
        for action in row:
            known = action.stage < len(plan.stages) and action.microbatch < plan.microbatches
            if not known or plan.stages[action.stage].device != device:
                entry.fail(f"{action} does not belong on device {device}; check the plan with bubblesim run --plan")
            key = action.stage, action.microbatch
            kinds[key] = kinds.get(key, "") + action.kind
    if len(kinds) != len(plan.stages) * plan.microbatches or not set(kinds.values()) <= {"FB", "FIW"}:
        entry.fail("each stage must run F and B, or F, I and W, of each microbatch; check it with bubblesim run --plan")


def check_schedule(plan: Plan, path: str | Path) -> None:
    def fail(message: str) -> NoReturn:
        raise InputError(f"{path}: {message}")

    lines = [line for line in read_text(path).splitlines() if not line.startswith(("#", "sep="))]
    if [row for line in lines if (row := read_row(line, fail))] != plan.order:
        fail("differs from the plan's order; export both again in one run of bubblesim")
