"""Runs the program in a process of its own, since SimGrid allows one platform in a process and may abort it."""

import functools
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .errors import ProgramError

MESSAGE_PREFIX = "bubblesim: "
LOADER_FAILED = 127
SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    messages: list[str]  # Warnings, and then the error unless the status is 0.
    interrupted: bool


def missing_libraries_text(path: str) -> str:
    listing = subprocess.run(["ldd", path], capture_output=True, text=True, check=False).stdout
    libraries = re.findall(r"(\S+) => not found", listing)
    packages = " ".join(library.partition(".so")[0] + "-dev" for library in libraries)
    return (
        f"the system libraries {', '.join(libraries)} are missing. On Debian or Ubuntu, install them with:\n"
        f"  sudo apt-get install {packages}\n"
        "If your system has other versions of them, install bubblesim from its source and not from this wheel."
    )


@functools.cache
def checked_program(path: str) -> str:
    if not Path(path).is_file():
        raise ProgramError(f"there is no program {path}; install the package with pip, or set BUBBLESIM to a build")
    if subprocess.run([path, "--version"], capture_output=True, check=False).returncode == LOADER_FAILED:
        raise ProgramError(missing_libraries_text(path))
    return path


def program_path() -> str:
    """The one in the package, unless the variable BUBBLESIM names another."""
    return checked_program(os.path.abspath(os.environ.get("BUBBLESIM") or Path(__file__).parent / "bin/bubblesim"))


def run_program(arguments: list[str], standard_input: str = "") -> Finished:
    """At Ctrl-C the program gets a moment to print what it has. It never outlives this call."""
    pipe = subprocess.PIPE
    command = [program_path(), *arguments]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace") as process:
        interrupted = False
        try:
            try:
                output, errors = process.communicate(standard_input)
            except KeyboardInterrupt:
                interrupted = True
                process.send_signal(signal.SIGINT)
                output, errors = process.communicate(timeout=SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            raise KeyboardInterrupt from None
        finally:
            process.kill()
    messages = [line.removeprefix(MESSAGE_PREFIX) for line in errors.split("\n") if line.startswith(MESSAGE_PREFIX)]
    return Finished(process.returncode, output, messages, interrupted)
