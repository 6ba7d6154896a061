"""The benchmark's own behaviour, with a stand-in for iproute2. Its times are no test."""

import json
import subprocess
import sys

from slow_link.page import write_results
from support import ENVIRONMENT, ROOT


def test_it_says_so_and_cleans_up_where_its_network_is_not_allowed(tmp_path):
    (tmp_path / "ip").write_text(
        '#!/bin/sh\necho "$1 $2" >> "$0.log"\n[ "$1" = netns ] || { echo "Operation not permitted" >&2; exit 1; }\n'
    )
    (tmp_path / "ip").chmod(0o755)
    command = [sys.executable, ROOT / "scripts/benchmark-pytorch", "--out", tmp_path / "out"]
    done = subprocess.run(
        command, env=ENVIRONMENT | {"PATH": str(tmp_path)}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 2
    assert "needs network namespaces" in done.stderr
    assert "Operation not permitted" in done.stderr
    assert (tmp_path / "ip.log").read_text().splitlines() == ["netns add"] * 2 + ["link add"] + ["netns delete"] * 2
    assert not (tmp_path / "out").exists()


def test_the_page_shows_the_stored_measurements(tmp_path):
    stored = ROOT / "results/slow-link"
    page = write_results(tmp_path, json.loads((stored / "measurements.json").read_text()))
    assert page.partition("## Method")[0] == (stored / "README.md").read_text().partition("## Method")[0]
