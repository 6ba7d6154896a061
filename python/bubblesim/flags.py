"""Keyword arguments as the program's flags, and as the keys of a study."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from .errors import InputError
from .keywords import REPEATED, SIZES
from .plans import Plan


def option_name(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Plan):
        raise InputError(
            "only run and compare take a Plan; for a sweep, save it with run(save_plan=…) and give that file"
        )
    if hasattr(value, "columns"):  # A pandas table of offers.
        return plain(value.to_dict("records"))
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        return plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def option_texts(option: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        if option not in REPEATED:
            raise InputError(f"{option} takes no dictionary; save it as a file, and give its path")
        return [f"{key}={text_of(item)}" for key, item in value.items()]
    if not isinstance(value, list):
        return [text_of(value)]
    texts = [text_of(item) for item in value]
    return texts if option in REPEATED else [("x" if option in SIZES else ",").join(texts)]


def flags_of(keywords: Mapping[str, Any]) -> list[str]:
    """A value is joined to its flag, so that it stays a value whatever it starts with. None gives no flag."""
    flags = []
    for keyword, value in keywords.items():
        option = option_name(keyword)
        for text in option_texts(option, plain(value)) if value is not None else []:
            if not text or "\0" in text:
                raise InputError(f"{keyword}: {text!r} is no value; give one, or None for the default")
            flags.append(f"--{option}={text}")
    return flags


def study_value(option: str, value: Any) -> Any:
    if value is None:
        return "default"
    if isinstance(value, dict):
        return option_texts(option, value) if option in REPEATED else study_keys(value)
    return option_texts(option, value)[0] if option in SIZES else value


def study_keys(keywords: dict[str, Any]) -> dict[str, Any]:
    return {
        option_name(key): study_value(option_name(key), value) for key, value in keywords.items() if value is not None
    }


def without_empty_cells(offer: Any) -> Any:
    """A row of a table has NaN where it has nothing."""
    if not isinstance(offer, dict):
        return offer
    return {key: value for key, value in offer.items() if not (isinstance(value, float) and math.isnan(value))}


def study_text(keywords: Mapping[str, Any]) -> str:
    """JSON, which is YAML too."""
    given = plain(keywords)
    offers, grid = given.pop("offers", None), given.pop("grid", None)
    study = study_keys(given)
    if offers is not None:
        study["offers"] = [study_value("offers", without_empty_cells(offer)) for offer in offers]
    if isinstance(grid, dict):
        axes = {option_name(axis): values if isinstance(values, list) else [values] for axis, values in grid.items()}
        grid = {axis: [study_value(axis, value) for value in values] for axis, values in axes.items()}
    return json.dumps(study if grid is None else study | {"grid": grid}, ensure_ascii=False)
