"""Two network namespaces, and the rate-limited link that joins them."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

INTERFACE = "slowlink"
LEAST_BURST_BYTES = 16 << 10


class NotAllowedError(Exception):
    """This machine does not let the benchmark make its network."""


def configure(command: str) -> None:
    try:
        subprocess.run(command.split(), check=True, capture_output=True, text=True)
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        reason = error.stderr.strip() if isinstance(error, subprocess.CalledProcessError) else "it is not installed"
        raise NotAllowedError(
            f"the benchmark needs network namespaces, and '{command}' failed ({reason}); "
            "run it as root on Linux, with iproute2"
        ) from error


@contextmanager
def two_nodes(megabits: int) -> Iterator[list[str]]:
    """Gives the namespaces' names. They reach only each other, and removing them removes the link."""
    names = [f"bubblesim-{os.getpid()}-{node}" for node in range(2)]
    # The bucket holds what a millisecond brings, so that the kernel's timer does not limit a fast link.
    burst = max(LEAST_BURST_BYTES, megabits * 125)
    with ExitStack() as undo:
        for name in names:
            configure(f"ip netns add {name}")
            undo.callback(configure, f"ip netns delete {name}")
        configure(f"ip link add {INTERFACE} netns {names[0]} type veth peer name {INTERFACE} netns {names[1]}")
        for node, name in enumerate(names):
            configure(f"ip -n {name} address add 192.0.2.{node + 1}/24 dev {INTERFACE}")
            configure(f"ip -n {name} link set lo up")
            configure(f"ip -n {name} link set {INTERFACE} up")
            configure(
                f"tc -n {name} qdisc add dev {INTERFACE} root tbf rate {megabits}mbit burst {burst} latency 400ms"
            )
        yield names
