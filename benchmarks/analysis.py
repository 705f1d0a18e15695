"""What the statistics, the tables and the report cost. `--long` adds memory and large inputs."""

import sys
import tempfile
from pathlib import Path

import rearrange
from measure import SHARED, command, figure, seconds
from rearrange.report.outputs import write_tables

DATA = SHARED / "data"


def outputs(name, samples, folder, goals=("", "", "")):
    other = samples.problem.tree.names[list(samples.problem.genomes)[-1]]

    def tables():  # A change of reference forgets the statistics.
        write_tables(samples.focused(reference=other), folder)

    report = folder / "report.html"
    figure(f"statistics and tables, {name}", seconds(tables, 1), "s", goals[0])
    figure(f"report, {name}", seconds(lambda: samples.write_report(report), 1), "s", goals[1])
    figure(f"size of the report, {name}", report.stat().st_size / 1e6, "MB", goals[2])


def real(folder):
    genomes = rearrange.read_genomes(DATA / "amniotes" / "blocks.txt")
    tree = rearrange.read_tree(DATA / "amniotes" / "vertebrates8.nwk")
    samples = rearrange.sample(genomes, "scj", tree=tree, seed=1)
    goals = "at most 1 s", "at most 5 s", "at most 5 MB"
    outputs("1,000 SCJ draws on the eight vertebrates", samples, folder, goals)
    samples = rearrange.sample(genomes, "dcj", pick="Homo_sapiens,Mus_musculus", seed=1)
    outputs("1,000 DCJ draws on human and mouse", samples, folder)
    made = rearrange.simulate(
        "dcj", leaves=100, blocks=1000, chromosomes=20, operations=3000, seed=1
    )
    samples = rearrange.sample(made.genomes, "scj", tree=made.tree, seed=1)
    outputs("1,000 SCJ draws on 100 simulated genomes", samples, folder, ("", "", "at most 5 MB"))


def mammals(folder):
    given = DATA / "mammals7" / "blocks.txt", "--tree", DATA / "mammals7" / "tree.nwk"
    job = "sample", *given, "--model", "dcj", "--problem", "tree-scenario", "--seed", 1
    command(*job, "--out", folder / "mammals")
    took = min(command("report", folder / "mammals").seconds for _ in range(2))
    figure("`report` on 1,000 DCJ histories of mammals7", took, "s", "at most 10 s")


def commands(folder, long):
    given = DATA / "amniotes" / "blocks.txt", "--tree", DATA / "amniotes" / "vertebrates8.nwk"
    job = "sample", "--model", "scj", "--seed", 1, *given
    plain = min(command(*job).seconds for _ in range(3))
    to_folder = *job, "--out", folder / "run", "--overwrite"
    full = min(command(*to_folder).seconds for _ in range(3))
    figure("the eight vertebrates as a command, with its summary", plain, "s", "at most 2 s")
    figure("what --out adds to that, imports included", full - plain, "s", "at most 6 s")
    if long:
        fewer, more = (command(*to_folder, "-n", n).megabytes for n in (10_000, 100_000))
        figure(
            "peak memory with --out, 100,000 draws over 10,000", more / fewer, "x", "at most 1.2"
        )


def large(folder):
    for name, model, shape in (
        ("2,000 genomes of 200 blocks", "scj", {"leaves": 2000, "blocks": 200}),
        ("8 genomes of 100,000 blocks", "scj", {"leaves": 8, "blocks": 100_000}),
        ("2 genomes of 100,000 blocks", "dcj", {"blocks": 100_000}),
    ):
        operations = 4000 if "leaves" in shape else 300
        made = rearrange.simulate("dcj", chromosomes=20, operations=operations, seed=1, **shape)
        tree = made.tree if "leaves" in shape else None
        samples = rearrange.sample(made.genomes, model, tree=tree, seed=1)
        outputs(f"1,000 {model.upper()} draws on {name}, simulated", samples, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if DATA.is_dir():
            real(Path(scratch))
            commands(Path(scratch), "--long" in sys.argv)
            if "--long" in sys.argv:
                mammals(Path(scratch))
        if "--long" in sys.argv or not DATA.is_dir():
            large(Path(scratch))
