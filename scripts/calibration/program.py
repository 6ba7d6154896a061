"""Published runs, and the two commands that fit and predict them."""

import csv
import json
import math
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
VALIDATION = PROJECT / "results/validation"

Json = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """A row of a table. Each table in results/validation/published is one source."""

    source: str
    cells: tuple[tuple[str, str], ...]

    def cell(self, column: str) -> str:
        return dict(self.cells).get(column, "")

    @property
    def key(self) -> tuple[str, str]:
        return self.cell("set"), self.cell("id")

    @property
    def configuration(self) -> tuple[str, ...]:
        """Equal for repeated measurements of one thing."""
        return tuple(text for column, text in self.cells if column not in ("id", "seconds", "step_ms", "peak_gib"))


Predictions = dict[Run, Json]


def published_runs() -> list[Run]:
    return [
        Run(path.stem, tuple(row.items()))
        for path in sorted((VALIDATION / "published").glob("*.csv"))
        for row in csv.DictReader(line for line in path.read_text().splitlines() if not line.startswith("#"))
    ]


def log_error(row: Json) -> float:
    return math.log(row["predicted_seconds"] / row["measured_seconds"])


@contextmanager
def tables_of(runs: Sequence[Run]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for source in {run.source for run in runs}:
            rows = [dict(run.cells) for run in runs if run.source == source]
            with Path(folder, f"{source}.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, rows[0].keys())
                writer.writeheader()
                writer.writerows(rows)
        yield Path(folder)


@dataclass(frozen=True)
class Program:
    path: Path  # It is called anew for each command, so a script that builds first sees each new constant.

    def answer(self, *arguments: str | Path) -> Json:
        done = subprocess.run([self.path, *arguments, "--json"], capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        answer: Json = json.loads(done.stdout)
        return answer

    def calibrate(self, runs: Sequence[Run], *flags: str | Path) -> Json:
        with tables_of(runs) as folder:
            return self.answer("calibrate", folder, *flags)

    def validate(self, runs: Sequence[Run], *flags: str | Path) -> Predictions:
        with tables_of(runs) as folder:
            rows = {(row["set"], row["id"]): row for row in self.answer("validate", folder, *flags)["rows"]}
        if failed := [row["error"] for row in rows.values() if row["error"]]:
            raise SystemExit(failed[0])
        return {run: rows[run.key] for run in runs}
