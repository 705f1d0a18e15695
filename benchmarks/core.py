"""Start-up, the first run, cores, memory and growth: `python benchmarks/core.py`."""

import logging
import tempfile
from functools import partial
from pathlib import Path

import rearrange
from measure import SHARED, Usage, command, figure, seconds


def best(*arguments: object, repeats: int = 3) -> Usage:
    """The quickest of several runs, after one that compiles."""
    command(*arguments)
    return min(command(*arguments) for _ in range(repeats))


def start_up(scratch: Path) -> None:
    figure("`--help`", best("--help").seconds, "s", "0.3 s")
    job: list[object] = ["sample", "--model", "scj", "--example", "vertebrates"]
    if (amniotes := SHARED / "data" / "amniotes").is_dir():
        job[3:] = [amniotes / "blocks.txt", "--tree", amniotes / "vertebrates8.nwk"]
        usage = best(*job, "-n", 1000)
        figure("SCJ count and 1,000 draws, eight vertebrates, command", usage.seconds, "s", "2 s")
        figure("its peak memory", usage.megabytes, "MB", "300 MB")
    first = {
        "that command": job,
        "that command with `--json`": [*job, "--json"],
        "`sample --model dcj`": ["sample", "--model", "dcj"],
        "`sample --model reversal`": ["sample", "--model", "reversal"],
    }
    for number, (name, arguments) in enumerate(first.items()):
        cold = command(*arguments, NUMBA_CACHE_DIR=str(scratch / f"cache{number}"))
        figure(f"first run, with nothing compiled: {name}", cold.seconds, "s")


def cores(scratch: Path) -> None:
    pair = scratch / "pair.txt"
    pair.write_text(rearrange.simulate("reversal", blocks=200, operations=70, seed=5).text())
    gibbs = ["--model", "scj", "--example", "vertebrates", "--sampler", "gibbs"]
    for name, job in {
        "reversal particles": [pair, "--model", "reversal", "-n", 10_000],
        "SCJ Gibbs chains": [*gibbs, "-n", 40_000],
        "a short run": ["--model", "scj", "--example", "vertebrates"],
    }.items():
        command("sample", *job, "-n", 10)
        one, two = (command("sample", *job, "--seed", 1, "--jobs", jobs).seconds for jobs in (1, 2))
        goal = "1" if one < 10 else "1.7"
        figure(f"`--jobs 2` over one core: {name}, {one:.1f} s", one / two, "times", goal)


def memory(scratch: Path) -> None:
    for model, example in (("scj", "vertebrates"), ("dcj", "mammals")):
        job = ["sample", "-m", model, "--example", example, "--out", scratch / model, "--overwrite"]
        command(*job, "-n", 10)
        few, many = (command(*job, "-n", n).megabytes for n in (10_000, 100_000))
        name = f"peak memory with `--out`, 100,000 {model} draws over 10,000 ({few:.0f} MB)"
        figure(name, many / few, "times", "1.2")


def growth() -> None:
    times: dict[str, list[float]] = {}
    for blocks in (10_000, 100_000):
        made = rearrange.simulate(
            "reversal", leaves=8, blocks=blocks, operations=blocks // 2, seed=blocks
        )
        jobs = {"reading": partial(rearrange.parse_genomes, made.text())}
        for model in ("scj", "dcj", "reversal"):
            jobs[f"{model} distances"] = partial(rearrange.distances, made.genomes, model)
        draw = partial(rearrange.sample, made.genomes, "scj", tree=made.tree, n=100, seed=1)
        jobs["SCJ labelings: count and 100 draws"] = lambda draw=draw: draw().count
        for name, job in jobs.items():
            times.setdefault(name, []).append(seconds(job))
    for name, (small, large) in times.items():
        label = f"100,000 blocks over 10,000, eight genomes: {name} ({large:.2g} s)"
        figure(label, large / small, "times", "15")


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as name:
        start_up(Path(name))
        cores(Path(name))
        memory(Path(name))
    growth()
