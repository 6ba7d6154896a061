"""The commands. Their keywords are the flags of docs/flags.md, with `_` for `-`."""

import inspect
import json
import os
import re
import tempfile
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, Unpack, get_args

from . import keywords
from .errors import BubblesimWarning, InputError, Interrupted, ProgramError
from .flags import flags_of, study_text
from .keywords import File
from .plans import Plan
from .program import Finished, run_program
from .results import Record, Results, SweepResults

BAD_INPUT = 2
Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords_in_signature(function: Function) -> Function:
    """So that `help` lists them, and a notebook completes them."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    names = get_args(rest.annotation)[0].__annotations__
    listed = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in names]
    function.__signature__ = signature.replace(parameters=[*named, *listed])  # type: ignore[attr-defined]
    return function


def document_of(finished: Finished, scratch: str | None = None, stacklevel: int = 4) -> Record:
    """Raises what went wrong, and passes the warnings on. Messages name a file in `scratch` without that folder."""
    if finished.interrupted and not finished.output.endswith("}\n"):
        raise KeyboardInterrupt
    messages = [message.replace(f"{scratch}/", "") if scratch else message for message in finished.messages]
    error = messages.pop() if finished.status != 0 and messages else f"the program ended with status {finished.status}"
    for message in messages:
        warnings.warn(message, BubblesimWarning, stacklevel=stacklevel)
    if finished.status == BAD_INPUT:
        raise InputError(re.sub(r"^plan:\d+:", "plan:", re.sub(r"^-(:\d+)?: ", "", error)))
    if finished.status != 0 and not finished.interrupted:
        raise ProgramError(error)
    output = finished.output.replace(f"{scratch}/", "") if scratch else finished.output
    document: Record = json.loads(output or '{"results": []}', object_hook=Record)
    return document


def answer(command: str, given: Mapping[str, Any]) -> Results:
    with tempfile.TemporaryDirectory() as scratch:
        options = dict(given, report=given.get("report") or Path(scratch, "report.html"))
        if isinstance(plan := options.get("plan"), Plan):
            options["plan"] = Path(scratch, "plan")
            options["plan"].write_text(plan.text(), encoding="utf-8")
        finished = run_program([command, "--json", *flags_of(options)])
        document = document_of(finished, scratch)
        report = Path(options["report"]).read_text(encoding="utf-8", errors="replace")
        results = Results(document, report.replace(f"{scratch}/", ""))
    if finished.interrupted:
        raise Interrupted(results)
    return results


@with_keywords_in_signature
def run(**options: Unpack[keywords.Run]) -> Results:
    """Simulates one strategy, a schedule, or a plan from a file or from `Plan`."""
    return answer("run", options)


@with_keywords_in_signature
def compare(**options: Unpack[keywords.Run]) -> Results:
    """Simulates several strategies on the same work. The results are in the order of `strategies`."""
    return answer("compare", options)


@with_keywords_in_signature
def tune(**options: Unpack[keywords.Tune]) -> Results:
    """Searches for the best plan, which is the first result. Ctrl-C raises `Interrupted`, with the best so far."""
    return answer("tune", options)


@with_keywords_in_signature
def infer(**options: Unpack[keywords.Infer]) -> Results:
    """Simulates the ways to share one image among GPUs."""
    return answer("infer", options)


@with_keywords_in_signature
def sweep(study: File | Mapping[str, Any] | None = None, **options: Unpack[keywords.Sweep]) -> SweepResults:
    """Answers every point of a study, which is a file, a dictionary, or keywords such as `offers` and `grid`.

    The results are in the order of the points, and `ranked` has them best first. With `out`, the files are kept there,
    and a sweep that was interrupted resumes.
    """
    given = {name: value for name, value in options.items() if value is not None}
    flags = {name: given.pop(name) for name in keywords.SweepFlags.__annotations__ if name in given}
    if given and (isinstance(study, str | os.PathLike) or "merge" in flags):
        raise InputError(f"{next(iter(given))} is a key of a study; put it in the study's file")
    text = "" if isinstance(study, str | os.PathLike) else study_text({**(study or {}), **given})
    with tempfile.TemporaryDirectory() as scratch:
        if "merge" not in flags:
            # A notebook that runs under srun or mpirun wants every point all the same.
            flags = {"out": scratch, "shard": "0/1"} | flags
        source = (
            [os.path.join(".", study)] if isinstance(study, str | os.PathLike) else [] if "merge" in flags else ["-"]
        )
        finished = run_program(["sweep", "--json", *flags_of(flags), *source], text)
        if finished.interrupted:
            raise KeyboardInterrupt
        document = document_of(finished, stacklevel=3)
        report = Path(str(flags.get("merge") or flags["out"]), "report.html")
        return SweepResults(document, report.read_text(encoding="utf-8", errors="replace") if finished.output else "")


def describe(arguments: list[str]) -> Record:
    finished = run_program(arguments)
    if finished.interrupted:
        raise KeyboardInterrupt
    return document_of(finished)


@with_keywords_in_signature
def workload(workload: File | None = None, **options: Unpack[keywords.Workload]) -> Record:
    """Describes a model's layers and skips, or without one lists the presets."""
    return describe(["workload", "--json", *flags_of({"workload": workload, **options})])


@with_keywords_in_signature
def platform(platform: File | None = None, **options: Unpack[keywords.Platform]) -> Record:
    """Describes a preset, an XML file or a cluster in keywords, or without any lists the presets and the GPUs."""
    named = [] if platform is None else [os.fspath(platform)]
    # Without a folder, such a name would be taken for a flag or a subcommand.
    named = [
        os.path.join(".", name) if name.startswith("-") or name in ("generate", "import") else name for name in named
    ]
    return describe(["platform", "--json", *flags_of(options), *named])
