"""The keywords and the result fields of the Python package."""

import json
import keyword
import re

from .pages import Declaration

KEYWORDS_OPENING = """# Written by scripts/reference from the program's declarations.
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal, TypedDict

from .plans import Plan

File = str | os.PathLike[str]
Quantity = str | float
"""

FIELDS_OPENING = """# Written by scripts/reference from the program's declarations.
from typing import Any


class Fields:
"""

FIELD_TYPES = {"range": "list[float] | None", "list": "list[Any] | None", "dict": "Any"}
STUDY_KEYS = {
    "name": "str | None",
    "command": 'Literal["run", "tune", "infer"] | None',
    "offers": "Iterable[Mapping[str, Any]] | None",
    "grid": "Mapping[str, Iterable[Any]] | None",
}


def python_type(flag: Declaration) -> str:
    name, value = flag["name"], flag["value"]
    if value in ("", "on|off"):
        return "bool" if value == "" else 'bool | Literal["on", "off"]'
    if flag["repeats"]:
        return "str | Iterable[str]" + (" | Mapping[str, Any]" if "=" in value else "")
    if flag["whole"] or name == "jobs":
        return "int"
    if re.fullmatch(r"[a-z][a-z0-9-]*(\|[a-z][a-z0-9-]*)+", value):
        return f"Literal[{', '.join(map(json.dumps, value.split('|')))}]"
    if "FILE" in value or value == "DIR" or name == "workload":
        return "File | Plan" if name == "plan" else "File"
    if value.endswith("...") or value == "H[xW]":
        return "Quantity | Iterable[str | int]"
    return "Quantity | timedelta" if value == "TIME" else "Quantity"


def keywords_of(command: Declaration) -> dict[str, str]:
    types = {}
    for flag in command["flags"]:
        name = flag["name"].replace("-", "_")
        types[name + "_" if keyword.iskeyword(name) else name] = python_type(flag) + " | None"
    del types["json"]
    return types


def typed_dict(name: str, base: str, types: dict[str, str]) -> str:
    return f"\n\nclass {name}({base}, total=False):\n" + "".join(f"    {key}: {text}\n" for key, text in types.items())


def without(types: dict[str, str], *others: dict[str, str]) -> dict[str, str]:
    return {key: text for key, text in types.items() if not any(key in other for other in others)}


def keywords_module(commands: dict[str, Declaration]) -> str:
    run, tune, infer, sweep, workload, platform = (
        keywords_of(commands[name]) for name in ("run", "tune", "infer", "sweep", "workload", "platform")
    )
    flags = [flag for command in commands.values() for flag in command["flags"]]
    outputs = {flag["name"].replace("-", "_"): "" for flag in flags if flag["heading"] == "Output"}
    shared = without({key: text for key, text in run.items() if key in tune and key in infer}, outputs)
    training = without({key: text for key, text in run.items() if key in tune}, shared, outputs)
    study = without(infer | tune | run, shared, training, outputs, sweep) | STUDY_KEYS
    constants = {
        "REPEATED": sorted({flag["name"] for flag in flags if flag["repeats"]}),
        "SIZES": sorted({flag["name"] for flag in flags if flag["value"] == "H[xW]"}),
    }
    return "".join(
        [
            KEYWORDS_OPENING,
            *(f"\n{name} = {json.dumps(names)}" for name, names in constants.items()),
            "\n",
            typed_dict("Shared", "TypedDict", shared),
            typed_dict("Training", "Shared", training),
            typed_dict("Run", "Training", without(run, shared, training)),
            typed_dict("Tune", "Training", without(tune, shared, training)),
            typed_dict("Infer", "Shared", without(infer, shared)),
            typed_dict("SweepFlags", "TypedDict", sweep),
            typed_dict("Sweep", "SweepFlags, Training", study),
            typed_dict("Workload", "TypedDict", without(workload, {"workload": ""})),
            typed_dict("Platform", "TypedDict", platform),
        ]
    )


def fields_module(fields: list[Declaration]) -> str:
    always = ("strategy", "label", "status", "reason")
    lines = [
        f"    {field['name']}: "
        + (field["type"] if field["name"] in always else FIELD_TYPES.get(field["type"], f"{field['type']} | None"))
        for field in fields
    ]
    return FIELDS_OPENING + "\n".join(lines) + "\n    point: Any\n"
