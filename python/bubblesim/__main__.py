"""The `bubblesim` command of the Python package, which becomes the program itself."""

import os
import signal
import sys

from .errors import ProgramError
from .program import program_path


def main() -> None:
    try:
        path = program_path()
    except ProgramError as error:
        sys.exit(f"bubblesim: {error}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    os.execv(path, [path, *sys.argv[1:]])


if __name__ == "__main__":
    main()
