"""Answers, which hold exactly what `--json` prints."""

import contextlib
import html
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from .fields import Fields

if TYPE_CHECKING:
    import pandas

TABLES = ("links", "devices", "stages", "recomputation")
REPORT_HEIGHT = 720


class Record(dict[str, Any]):
    """A JSON object whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"there is no field {name!r}; the fields are {', '.join(self)}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Result(Record, Fields):
    """One plan and its figures (docs/fields.md). A field that only other kinds of result have is None."""

    def __getattr__(self, name: str) -> Any:
        return None if name not in self and name in Fields.__annotations__ else super().__getattr__(name)


def table_cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Named as in a sweep's CSV."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from table_cells(value, f"{prefix}{name}.")
        elif name.endswith("_range"):
            yield from zip((f"{name}.low", f"{name}.high"), value or (None, None), strict=True)
        elif name not in TABLES:
            yield prefix + name, value


class Results(Sequence[Result]):
    """`document` is the whole JSON, with what a command prints beside its results. `report` is the HTML report."""

    def __init__(self, document: Record, report: str) -> None:
        self.document = document
        self.report = report
        self._results = [Result(result) for result in document["results"]]

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        return self._results[index]

    def __len__(self) -> int:
        return len(self._results)

    def __eq__(self, other: object) -> bool:
        return self._results == list(other) if isinstance(other, Sequence) else NotImplemented

    def __repr__(self) -> str:
        shown = [
            f"{', '.join(result.point.values()) if result.point else result.label} ({result.status})"
            for result in self[:10]
        ]
        return f"<{len(self)} bubblesim results: {', '.join(shown)}{', …' if len(self) > len(shown) else ''}>"

    def _repr_html_(self) -> str:
        """The frame keeps the report's styles and scripts apart from the notebook's."""
        return (
            f'<div><iframe title="bubblesim report" sandbox="allow-scripts allow-downloads" width="100%" '
            f'height="{REPORT_HEIGHT}" style="border: 0" srcdoc="{html.escape(self.report)}"></iframe></div>'
        )

    def save_report(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.report, encoding="utf-8")

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each result. Nested fields have dots in their names, and a range has a `.low` and a `.high`."""
        import pandas

        return pandas.DataFrame([dict(table_cells(result)) for result in self])


class SweepResults(Results):
    """In the order of the points. `ranked` has them as the report does."""

    @property
    def ranked(self) -> list[Result]:
        """Best first: at most 100, and a run that several points share once."""
        return [self[row["index"]] for row in self.document.get("ranking", [])]

    def to_pandas(self) -> "pandas.DataFrame":
        """With `rank` and `worth_considering`, and with numbers on the axes that hold nothing else."""
        import pandas

        table = super().to_pandas()
        for column in table.filter(regex=r"^point\."):
            with contextlib.suppress(ValueError):
                table[column] = pandas.to_numeric(table[column])
        ranking = pandas.DataFrame(self.document.get("ranking", []), columns=["index", "rank", "worth_considering"])
        return table.join(ranking.set_index("index").convert_dtypes())
