"""Each way of installing builds the program once more, which ccache makes quick after the first."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

QUESTION = ["run", "--workload", "sd15", "--gpu", "a100", "--json"]
USE = """
import bubblesim, importlib.util, json
assert importlib.util.find_spec("torch") is None
print(json.dumps(bubblesim.run(workload="sd15", gpu="a100").document))
"""


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    """With the compiler and flags of the tests' own build, whose objects ccache has."""
    environment = os.environ | {"CMAKE_ARGS": "-DBUBBLESIM_WERROR=ON", "CXX": os.environ.get("CXX", "c++")}
    output_of(sys.executable, "-m", "pip", *arguments, "--no-build-isolation", "--no-index", env=environment)


@pytest.fixture
def clone(checkout, tmp_path):
    """A repository of the files as they are now."""
    folder = tmp_path / "clone"
    for name in output_of("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=checkout).split("\0"):
        if (checkout / name).is_file() and not name.startswith(("results/", "tests/")):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(checkout / name, folder / name)
    for command in ("init", "add -A", "-c user.name=test -c user.email=test@localhost commit -m all"):
        output_of("git", *command.split(), cwd=folder)
    return folder


@pytest.mark.parametrize("way", ["checkout", "wheel", "git"])
def test_it_works_without_its_checkout(way, clone, program, tmp_path, monkeypatch):
    for variable in ("BUBBLESIM", "PYTHONPATH"):
        monkeypatch.delenv(variable)
    source = f"git+{clone.as_uri()}" if way == "git" else clone
    if way == "wheel":
        pip("wheel", clone, "--wheel-dir", "wheels")
        (source,) = Path("wheels").glob("bubblesim-*-py3-none-linux_*.whl")
    environment = tmp_path / "environment"
    output_of(sys.executable, "-m", "venv", "--without-pip", environment)
    pip("install", source, "--prefix", environment, "--ignore-installed")
    shutil.rmtree(clone)

    python = environment / "bin/python"
    expected = json.loads(output_of(program, *QUESTION))
    assert json.loads(output_of(python, "-c", USE)) == expected
    assert json.loads(output_of(python, environment / "bin/bubblesim", *QUESTION)) == expected
    assert Path(sysconfig.get_path("purelib", vars={"base": environment}), "bubblesim/py.typed").exists()


def test_a_library_that_is_missing_at_run_time_is_named_with_its_command(program, monkeypatch, tmp_path):
    changed = tmp_path / "bubblesim"
    changed.write_bytes(program.read_bytes().replace(b"libglpk.so.", b"libglpk.sox"))
    changed.chmod(0o755)
    monkeypatch.setenv("BUBBLESIM", str(changed))
    done = subprocess.run([sys.executable, "-m", "bubblesim", "--version"], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "sudo apt-get install libglpk-dev\n" in done.stderr


def test_the_package_has_the_programs_version(checkout, program):
    version = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["version"]
    assert output_of(program, "--version") == f"bubblesim {version}\n"
