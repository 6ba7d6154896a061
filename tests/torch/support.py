import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from bubblesim_torch import profiling

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parents[1]
PROGRAM = Path(os.environ.get("BUBBLESIM", ROOT / "build/bubblesim")).resolve()
SMALL_UNET = str(ROOT / "scripts/examples/small-unet")
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "GLOO_SOCKET_IFNAME": "lo",
    "OMP_NUM_THREADS": "1",
    "HF_HUB_OFFLINE": "1",
}


def toy(name):
    return f"{TESTS}/toy_models.py:{name}"


def bubblesim(*arguments):
    done = subprocess.run([PROGRAM, *map(str, arguments), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def profile(path, *arguments):
    """Writes a trace to `path`, and returns it."""
    assert profiling.main([*map(str, arguments), "--out", str(path)]) == 0
    return yaml.safe_load(path.read_text())
