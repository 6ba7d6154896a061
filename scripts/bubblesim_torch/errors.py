import sys
from collections.abc import Callable


class InputError(ValueError):
    """A model, plan or option that cannot be used. The message ends with the remedy."""


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"


def exit_status(command: Callable[[], None]) -> int:
    """Runs a command. Bad input gives one line on standard error, and status 2."""
    try:
        command()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
