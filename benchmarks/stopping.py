"""How soon `--max-time` and Ctrl-C stop long jobs: `python benchmarks/stopping.py`."""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rearrange
from measure import command, figure

LIMIT = 3

JOBS = {
    # command: the model of evolution, leaves, blocks, chromosomes, operations
    "count -m reversal --method exact": ("reversal", 2, 22, 1, 200),
    "count -m reversal": ("reversal", 2, 3000, 1, 1500),
    "sample -m reversal --sampler window": ("reversal", 2, 300, 1, 200),
    "sample -m reversal --problem median": ("reversal", 3, 100, 1, 140),
    "count -m dcj": ("dcj", 2, 20_000, 2000, 8000),
    "sample -m dcj --sampler swap": ("dcj", 2, 5000, 20, 3000),
    "count -m dcj --problem median": ("dcj", 3, 300, 20, 400),
    "sample -m dcj --problem tree-scenario": ("dcj", 8, 800, 20, 1000),
    "sample -m scj --problem tree-scenario": ("dcj", 8, 10_000, 20, 4000),
    "sample -m scj --problem labeling -n 100000000 --overwrite --out": ("dcj", 8, 800, 20, 600),
}


def interrupted(arguments: list[object]) -> float:
    """Seconds from Ctrl-C to the end of the process."""
    process = subprocess.Popen(
        [sys.executable, "-m", "rearrange", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    time.sleep(LIMIT)
    began = time.perf_counter()
    process.send_signal(signal.SIGINT)
    process.wait()
    return time.perf_counter() - began


if __name__ == "__main__":
    for job, (model, leaves, blocks, chromosomes, operations) in JOBS.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            sizes = {"blocks": blocks, "chromosomes": chromosomes, "operations": operations}
            rearrange.simulate(model, leaves=leaves, seed=1, **sizes).write(folder)
            words: list[object] = [*job.split(), *[folder / "run"] * job.endswith("--out")]
            words += [folder / "genomes.txt", *["--tree", folder / "tree.nwk"] * (leaves > 3)]
            command(*words, "--max-time", LIMIT)
            usage = command(*words, "--max-time", LIMIT)
            label = f"`{job}`, {blocks:,} blocks"
            figure(
                f"{label}: past the limit, status {usage.status}", usage.seconds - LIMIT, "s", "2 s"
            )
            figure(f"{label}: after Ctrl-C", interrupted(words), "s", "2 s")
