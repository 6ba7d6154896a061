"""What the functions raise and warn of."""

from .results import Results


class InputError(ValueError):
    """A bad keyword or file. The message names it and the remedy."""


class ProgramError(RuntimeError):
    """The program could not start, or failed for a reason other than its input."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C cut a search short. `results` has the best plans so far."""

    def __init__(self, results: Results) -> None:
        super().__init__("interrupted; the best plans so far are in this exception's `results`")
        self.results = results


class BubblesimWarning(UserWarning):
    """What the program prints on standard error while it still answers."""
