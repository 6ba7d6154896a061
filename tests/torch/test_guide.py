import re
import socket
import subprocess

from support import ENVIRONMENT, PROGRAM, ROOT


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_the_guides_commands_train_a_model(tmp_path):
    commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/pytorch.md").read_text(), re.DOTALL)
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    environment = ENVIRONMENT | {"PATH": f"{PROGRAM.parent}:{ENVIRONMENT['PATH']}", "PORT": str(free_port())}
    done = subprocess.run(
        ["bash", "-ec", "".join(commands)],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    losses = [float(loss) for loss in re.findall(r"step \d+: loss ([\d.]+)", done.stdout)]
    assert len(losses) == 3
    assert losses[2] < losses[0]
