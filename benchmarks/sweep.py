"""Time every command and API call, for each model and problem, on fresh inputs of three sizes.

    python benchmarks/sweep.py [--seed N] [--sizes 1,2,3] [--max-time S] [PATTERN]

Each cell runs in its own processes, after a warm-up that compiles. The inputs are simulated from
the seed. A cell is `command seconds / API seconds / peak MB`; `!` marks exit status 3, and `x` a
refusal. The growth is that of the API's time, from size to size.
"""

import argparse
import logging
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from measure import command

PROBLEMS = ("pairwise", "median", "median-scenario", "labeling", "tree-scenario")
BLOCKS = {"scj": 1000, "dcj": 300, "restricted-dcj": 300, "reversal": 100}
"""The usual size. Small is a tenth of it, and large ten times as much."""
MARKERS_PER_BLOCK = 15
POSTERIOR = "--target posterior"


class Job(NamedTuple):
    verb: str
    model: str
    problem: str = "pairwise"
    more: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def jobs() -> list[Job]:
    found = [Job("inspect", "scj", "labeling")]
    for model in BLOCKS:
        found += [Job("simulate", model, "labeling"), Job("distance", model, "labeling")]
        found += [Job("steps", model, more="--json")]
        found += [Job(verb, model, problem) for problem in PROBLEMS for verb in ("count", "sample")]
        usual = "labeling" if model == "scj" else "pairwise"
        found += [Job("sample", model, usual, more) for more in ("--json", "--out")]
        found += [Job(verb, model, usual) for verb in ("report", "compare")]
        found += [Job("sample", model, "tree-scenario", "--out")]
        for problem in ("pairwise", "tree-scenario"):
            found += [Job("sample", model, problem, POSTERIOR), Job("likelihood", model, problem)]
    found += [Job("test", model) for model in BLOCKS if model != "scj"]
    return [*found, Job("blocks", "dcj", "labeling")]


def shape(job: Job, size: int, seed: int) -> dict[str, int]:
    """A pair is 0.3 operations per block apart; a tree has 0.03 on each edge."""
    leaves = {"pairwise": 2, "median": 3, "median-scenario": 3}.get(job.problem, 8)
    blocks = BLOCKS[job.model] * 10**size // 100
    operations = 0.3 * blocks if leaves == 2 else 0.03 * blocks * (2 * leaves - 2) + 2
    chromosomes = 1 if job.model == "reversal" else min(20, blocks // 10)
    numbers = {"leaves": leaves, "blocks": blocks, "operations": int(operations)}
    return numbers | {"chromosomes": chromosomes, "seed": seed}


def write_markers(job: Job, size: int, seed: int, folder: Path) -> None:
    """Noisy BUSCO tables of genomes that have about as many blocks as `shape` says."""
    import numpy as np

    import rearrange

    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))
    from make_markers import KINDS, busco_table, evolved, observed

    numbers, rng = shape(job, size, seed), np.random.default_rng(seed)
    tree, markers = (
        rearrange.simulate(job.model, **numbers).tree,
        MARKERS_PER_BLOCK * numbers["blocks"],
    )
    events = [rng.choice(KINDS, 10**size // 10, p=(0.9, 0.1, 0, 0)).tolist() for _ in tree.edges]
    at = evolved(tree, events, markers, numbers["chromosomes"], rng)
    (folder / "markers").mkdir(exist_ok=True)
    for leaf in tree.leaves:
        table = busco_table(observed(at[leaf], rng), markers)
        (folder / "markers" / f"{tree.names[leaf]}.tsv").write_text(table)


def in_process(job: Job, size: int, seed: int, folder: Path, max_time: float) -> float:
    """Write the input, and time the API on it, reading included."""
    import rearrange

    logging.disable()
    # Uniform SCJ moves would mostly cut, so SCJ gets genomes that evolved by DCJ.
    evolving = job.model if job.verb == "simulate" else job.model.replace("scj", "dcj")

    def call(size: int, limit: float) -> float:
        began = time.perf_counter()
        made = rearrange.simulate(evolving, **shape(job, size, seed))
        if job.verb == "simulate":
            return time.perf_counter() - began
        made.write(folder, overwrite=True)
        if job.verb == "blocks":
            write_markers(job, size, seed, folder)
        on_tree = job.problem in PROBLEMS[3:]
        posing = {"problem": job.problem, "tree": made.tree if on_tree else None}
        asked = posing | {"seed": seed, "max_time": limit}
        asked |= {"target": "posterior"} if job.more == POSTERIOR else {}
        if job.verb == "report" or job.more == "--out":
            asked |= {"out": folder / "run", "overwrite": True}
        if job.verb == "report":
            rearrange.sample(made.genomes, job.model, **asked)
        began = time.perf_counter()
        genomes = rearrange.read_genomes(folder / "genomes.txt")
        calls = {
            "inspect": lambda: rearrange.inspect(genomes),
            "blocks": lambda: rearrange.blocks(folder / "markers"),
            "likelihood": lambda: rearrange.likelihood(
                genomes, job.model, tree=posing["tree"], seed=seed, max_time=limit
            ),
            "distance": lambda: rearrange.distances(genomes, job.model),
            "steps": lambda: sum(1 for _ in rearrange.steps(genomes, job.model).texts()),
            "count": lambda: rearrange.count(genomes, job.model, **asked),
            "sample": lambda: rearrange.sample(genomes, job.model, **asked),
            "report": lambda: rearrange.read_run(folder / "run").write_report(folder / "r.html"),
            "compare": lambda: rearrange.compare(genomes, job.model, **posing, seed=seed),
            "test": lambda: rearrange.breakpoint_test(
                genomes, job.model, seed=seed, max_time=limit
            ),
        }
        result = calls[job.verb]()
        if job.more == "--json" and job.verb == "sample":
            sum(len(solution.as_json()) for solution in result)
        return time.perf_counter() - began

    call(1, max_time)
    with suppress(rearrange.OutOfTime):
        call(size, min(max_time, 2))
    return call(size, max_time)


def arguments(job: Job, size: int, seed: int, folder: Path, max_time: float) -> list[object]:
    if job.verb == "simulate":
        numbers = [f"--{name}={value}" for name, value in shape(job, size, seed).items()]
        return [job.verb, "--model", job.model, *numbers]
    if job.verb == "report":
        return [job.verb, folder / "run"]
    if job.verb == "blocks":
        return [job.verb, folder / "markers"]
    words: list[object] = [job.verb, *["breakpoints"] * (job.verb == "test")]
    words.append(folder / "genomes.txt")
    words += ["--model", job.model] * (job.verb != "inspect")
    if job.verb in ("count", "sample", "compare", "test", "likelihood"):
        words += ["--seed", seed, "--max-time", max_time]
        words += ["--problem", job.problem] * (job.verb not in ("test", "likelihood"))
        words += ["--tree", folder / "tree.nwk"] * (job.problem in PROBLEMS[3:])
    return words + job.more.split() + [folder / "again"] * (job.more == "--out")


def cell(job: Job, size: int, seed: int, max_time: float) -> tuple[str, float | None]:
    with tempfile.TemporaryDirectory() as folder:
        given = job, size, seed, Path(folder), max_time
        inner = [sys.executable, __file__, "--inner", *job, *map(str, given[1:])]
        ran = subprocess.run(inner, capture_output=True, text=True)
        api = float(ran.stdout) if ran.returncode == 0 else None
        usage = command(*arguments(*given))
    mark = {0: "", 3: " !", 2: " x"}.get(usage.status, f" failed ({usage.status})")
    inside = "-" if api is None else f"{api:.3g}"
    return f"{usage.seconds:.2f} / {inside} / {usage.megabytes:.0f}{mark}", api


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs that match it")
    parser.add_argument("--seed", type=int, default=int(time.time()) % 10**6)
    parser.add_argument("--sizes", default="1,2,3")
    parser.add_argument("--max-time", type=float, default=60)
    given = parser.parse_args()
    sizes = list(map(int, given.sizes.split(",")))
    print(f"Seed {given.seed}. Start-up: --help {command('--help').seconds:.2f} s, ", end="")
    print(f"models {command('models').seconds:.2f} s.\n")
    names = [("small", "usual", "ten times usual")[size - 1] for size in sizes]
    print(f"| job | {' | '.join(names)} | growth |\n|{' --- |' * (len(sizes) + 2)}")
    for job in jobs():
        if re.search(given.pattern, str(job)):
            cells, times = zip(
                *(cell(job, s, given.seed, given.max_time) for s in sizes), strict=True
            )
            growth = [f"{b / a:.1f}" if a and b else "-" for a, b in pairwise(times)]
            print(f"| {job} | {' | '.join(cells)} | {', '.join(growth)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inner"]:
        size, seed, folder, limit = sys.argv[6:]
        print(in_process(Job(*sys.argv[2:6]), int(size), int(seed), Path(folder), float(limit)))
    else:
        main()
