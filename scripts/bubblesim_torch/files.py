import json
import os
import sys
from pathlib import Path

from .errors import InputError

MOST_FILE_BYTES = 64 << 20


def read_text(path: str | Path) -> str:
    """Decodes UTF-8, UTF-16 or Windows-1252, as the simulator does."""
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error
    if len(data) > MOST_FILE_BYTES:
        raise InputError(f"{path}: over the limit of {MOST_FILE_BYTES >> 20} MiB; check that it is the right file")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def write_text(path: str | None, text: str) -> None:
    """Replaces the file whole or not at all. A pipe or device is written in place, and None is standard output."""
    if path is None:
        sys.stdout.write(text)
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_text(text, encoding="utf-8")
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another path") from error
