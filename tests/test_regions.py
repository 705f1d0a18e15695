"""Ancestral regions, the files that hold them, and the options that choose them."""

import json
import subprocess
import sys

import numpy as np
import pandas
import pytest

import rearrange
from running_cli import run

PLACED = """genome chromosome block start end strand
A chr1 1 100 200 +
A chr1 2 300 400 +
A chr1 3 500 600 +
A chr2 4 10 20 +
B x 1 0 5 +
B x 2 10 15 +
B x 4 20 25 -
B y 3 0 5 +
C x 1 0 5 +
C x 2 10 15 +
C x 4 20 25 -
C y 3 0 5 +
""".replace(" ", "\t")


@pytest.fixture(scope="module")
def samples():
    example = rearrange.example("vertebrates")
    return rearrange.sample(example.genomes, "scj", tree=example.tree, n=20, seed=1)


@pytest.mark.parametrize("threshold", [0.5, 0.6, 0.9, 1])
def test_regions_hold_just_the_adjacencies_that_reach_the_threshold(samples, threshold):
    support = samples.to_pandas("adjacencies").round(9)
    kept = support[(support["mean"] >= threshold) & (support["mean"] > 0.5)]
    text = rearrange.format_orders(samples.focused(threshold=threshold).regions)
    found, reference = set(), samples.focus.layout(samples.problem)
    for name, genome in rearrange.parse_genomes(text).items():
        assert genome.is_complete
        weights = reference.weights[reference.places[abs(genome.order) - 1]]
        lengths = np.bincount(genome.sequence_of, weights).tolist()
        assert lengths == sorted(lengths, reverse=True)
        for pair in genome.undirected.adjacencies:
            found.add((name, *(genome.blocks[x // 2] + "th"[x % 2] for x in pair)))
    assert found == set(zip(kept["ancestor"], kept["first"], kept["second"], strict=True))


def test_a_circle_stays_a_circle():
    genomes = rearrange.parse_genomes("".join(f">{name}\n-2 1 @ 3 4 5 $\n" for name in "ABC"))
    assert str(rearrange.sample(genomes, "scj", n=1).regions["median"]) == "3 4 5 $ -2 1 @"


def test_bed_puts_the_regions_on_the_reference_and_follows_its_change(tmp_path):
    out = tmp_path / "run"
    run("sample", "-", "--model", "scj", "--out", out, stdin=PLACED)
    assert (out / "regions.txt").read_text() == ">median\n1 2 -4 $\n3 $\n"
    assert (out / "regions" / "median.bed").read_text().splitlines() == [
        "chr1\t100\t400\tregion1\t0\t+",
        "chr1\t500\t600\tregion2\t0\t+",
        "chr2\t10\t20\tregion1\t0\t-",
    ]
    run("report", out, "--reference", "b")
    lines = (out / "regions" / "median.bed").read_text().splitlines()
    assert lines == ["x\t0\t25\tregion1\t0\t+", "y\t0\t5\tregion2\t0\t+"]


def test_an_ancestor_is_selected_by_two_genomes_by_name_or_by_a_mark():
    genomes = rearrange.parse_genomes("".join(f">{name}\n1 2\n" for name in "ABCD"))
    tree = rearrange.parse_tree("(((A,B)ab,C)@,D)root;")
    samples = rearrange.sample(genomes, "scj", tree=tree, n=1)
    assert list(samples.regions) == list(samples.focused("C, A").regions) == ["anc1"]
    assert list(samples.focused(["B,A", "root"]).regions) == ["ab", "root"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--threshold", "0.3"], "from 0.5 to 1"),
        (["--threshold", "nan"], "from 0.5 to 1"),
        (["--reference", "sim_humn"], "Did you mean sim_human"),
        (["--ancestor", "sim_human,sim_dgo"], "Did you mean sim_dog"),
        (["--ancestor", "sim_human"], "only one"),
        (["--ancestor", "sim_human,sim_dog", "--pick", "sim_human,sim_dog"], "no ancestor"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(tmp_path, options, complaint):
    job = "sample", "--model", "scj", "--example", "vertebrates", "--out", tmp_path / "run"
    assert complaint in run(*job, *options, status=2).err
    assert not (tmp_path / "run").exists()


def test_report_writes_the_same_files_again_and_keeps_its_options(tmp_path):
    out = tmp_path / "run"
    (tmp_path / "tree.nwk").write_text("((A,B),C);")
    given = "-", "--tree", tmp_path / "tree.nwk", "--problem", "tree-scenario", "--seed", 1
    run(
        "sample", *given, "--model", "dcj", "-n", 50, "--out", out, "--threshold", 0.7, stdin=PLACED
    )
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    assert "support of 0.7" in run("report", out).out
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before
    run("report", out, "--ancestor", "A,B")
    assert [path.name for path in out.glob("regions/*")] == ["anc2.bed"]
    assert all(
        (out / name).exists() for name in json.loads((out / "run.json").read_text())["files"]
    )
    written = pandas.read_csv(out / "branches.tsv", sep="\t")
    frame = rearrange.read_run(out).to_pandas()
    pandas.testing.assert_frame_equal(
        written.fillna(""), frame.fillna(""), check_dtype=False, rtol=1e-5
    )


def test_report_refuses_what_is_not_a_run(tmp_path):
    assert "not a run folder" in run("report", tmp_path / "absent", status=2).err
    assert not (tmp_path / "absent").exists()


def test_the_summary_has_each_branch_and_loads_nothing_heavy(samples):
    program = (
        "import sys; from rearrange.cli import app\n"
        "app('sample --model scj --example vertebrates -n 20 --seed 1'.split(), "
        "standalone_mode=False)\n"
        "assert not {'numba', 'pandas', 'matplotlib', 'scipy', 'jinja2'} & set(sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    lines = [line.split() for line in ran.stdout.splitlines()]
    for key, each in samples.statistics["branches"].items():
        is_shown = [*key, f"{each.mean:.2f}", f"{each.sd:.2f}", "exact"] in lines
        assert is_shown == (key[1] != "anc1")
    assert not any(line[:1] == ["anc1"] for line in lines)
    (((outgroup, ingroup), both),) = samples.statistics["root_branch"].items()
    assert f"{ingroup} {outgroup} (across the root) {both.mean:.2f}" in " ".join(ran.stdout.split())
