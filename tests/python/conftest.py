import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("BUBBLESIM", ROOT / "build/bubblesim")).resolve()


@pytest.fixture
def checkout():
    return ROOT


@pytest.fixture(autouse=True)
def program(monkeypatch, tmp_path):
    monkeypatch.setenv("BUBBLESIM", str(PROGRAM))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    monkeypatch.chdir(tmp_path)
    return PROGRAM
