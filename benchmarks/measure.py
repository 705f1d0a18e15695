"""What the benchmarks share: clocks, the real data, and one way to print a figure."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"
"""Real genomes and reference cases. The benchmarks that need them skip when they are absent."""


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least processor time of several calls, after one call that warms up."""
    job()
    times = []
    for _ in range(repeats):
        began = time.process_time()
        job()
        times.append(time.process_time() - began)
    return min(times)


class Usage(NamedTuple):
    """What a whole command took."""

    seconds: float
    megabytes: float
    status: int


# A child's peak memory starts from its parent's, so a small process launches the command.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, status)
"""


def command(*arguments: object, **environment: str) -> Usage:
    """Run `rearrange` in a new process: its wall time, peak memory and exit status."""
    words = [sys.executable, "-m", "rearrange", *map(str, arguments)]
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *words]
    wall, kilobytes, status = subprocess.check_output(
        launcher, env=os.environ | environment
    ).split()
    return Usage(float(wall), int(kilobytes) / 1024, int(status))


def figure(job: str, value: float, unit: str, goal: str = "") -> None:
    """Print one row of a Markdown table."""
    shown = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    print(f"| {job} | {shown} {unit} | {goal} |", flush=True)
