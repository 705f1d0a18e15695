"""The posterior as users meet it: options, summaries, run folders, likelihoods and simulation."""

import numpy as np
import pytest

import rearrange
from running_cli import run

QUARTET = ">A\n1 2 3 4 $\n>B\n1 2 3 -4 $\n>C\n-2 -1 3 4 $\n>D\n-2 -1 -3 4 $\n"
PLAIN = "--sites", "blocks", "--rates", "equal"
SHORT = "-n", 40, "--burn-in", 20, "--thin", 1, "--seed", 1


@pytest.fixture
def quartet(tmp_path):
    (tmp_path / "genomes.txt").write_text(QUARTET)
    (tmp_path / "trees.nwk").write_text("((A,C),B,D);\n((A,B),C,D);\n")
    return tmp_path / "genomes.txt"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--prior-mean", 3], "--prior-mean needs --target posterior"),
        (["--target", "bayes"], "no target 'bayes'"),
        (["--target", "posterior", "--prior-mean", 0], "above 0"),
        (["--target", "posterior", "--prior-mean", "nan"], "above 0"),
        (["--target", "posterior", "--prior-mean", 1e9], "limit"),
        (["--target", "posterior", "--sites", "many"], "inferred, blocks or a whole number"),
        (["--target", "posterior", "--sites", 2], "too few"),
        (["--target", "posterior", "--rates", "fast"], "by-kind or equal"),
        (["--target", "posterior", "--sampler", "matrix"], "--sites blocks"),
    ],
)
def test_bad_options_are_named(quartet, options, words):
    assert words in run("sample", quartet, "-m", "reversal", *options, status=2).err


def test_a_model_without_hidden_sites_says_so(quartet):
    options = "sample", quartet, "-m", "scj", "--pick", "A,B", "--target", "posterior"
    assert "only sites" in run(*options, "--rates", "equal").err
    assert "Give --sites blocks" in run(*options, "--sites", "inferred", status=2).err


def test_a_model_with_only_the_matrix_refuses_real_genomes_at_once():
    options = "--example", "vertebrates", "-m", "scj", "--target", "posterior"
    assert "about 6 blocks" in run("sample", *options, status=2).err


def test_the_summary_has_the_exact_chance_of_parsimony_and_warns_of_saturation():
    options = "sample", "-m", "reversal", "--target", "posterior", *PLAIN, "--seed", 1
    near = run(*options, "--permutation", "1 -2 3 4", "--prior-mean", 1).out
    assert "holds with probability 0.9" in near
    assert "saturated" not in near
    assert "saturated" in run(*options, "--permutation", "4 3 2 1", "--prior-mean", 30).out


def test_the_predictive_check_sees_too_many_short_inversions():
    blocks = " ".join(str(-block if block % 4 == 2 else block) for block in range(1, 61))
    options = "--target", "posterior", "-n", 200, "--seed", 1
    out = run("sample", "--permutation", blocks, "-m", "reversal", *options).out
    assert "does not fit the runs inverted in place" in " ".join(out.split())


def test_a_run_folder_is_the_same_on_two_cores_and_after_resuming(quartet, tmp_path):
    options = (
        "sample",
        quartet,
        "-m",
        "dcj",
        "--problem",
        "median-scenario",
        "--target",
        "posterior",
    )
    one = rearrange.sample(
        rearrange.read_genomes(quartet), "dcj", problem="median-scenario", target="posterior",
        n=40, burn_in=20, thin=1, seed=1,
    )  # fmt: skip
    status = 3 * bool(one.shortfalls)
    run(*options, *SHORT, "--jobs", 2, "--out", tmp_path / "run", status=status)
    run("sample", "--resume", "--out", tmp_path / "run", status=status)
    refused = run("sample", "--resume", "--out", tmp_path / "run", "--rates", "equal", status=2)
    assert "another target" in refused.err
    other = rearrange.read_run(tmp_path / "run")
    assert [each.as_json() for each in other] == [each.as_json() for each in one]
    assert "How many operations there were" in (tmp_path / "run/report.html").read_text()
    table = other.to_pandas("distributions")
    assert np.allclose(table.groupby("quantity")["mean"].sum(), 1)


def test_likelihoods_prefer_the_tree_that_groups_like_genomes(quartet, tmp_path):
    options = "likelihood", quartet, "-m", "reversal", "--tree", tmp_path / "trees.nwk", *PLAIN
    worse, better = run(*options, "--json").json
    assert (worse["score"], better["score"], better["log_bayes_factor"]) == (4, 3, 0)
    assert worse["log_bayes_factor"] == worse["log_likelihood"] - better["log_likelihood"] < -1
    estimated = run(
        *options, "--json", "--sampler", "bridges", "--precision", 0.2, "--seed", 1
    ).json
    for exact, row in zip((worse, better), estimated, strict=True):
        low, high = row["interval"]
        assert abs(row["log_likelihood"] - exact["log_likelihood"]) < high - low < 1
    assert "log Bayes factor" in run(*options).out


def test_trees_on_other_genomes_are_not_compared(quartet, tmp_path):
    (tmp_path / "trees.nwk").write_text("((A,C),B,D);\n(A,B,C);\n")
    ran = run("likelihood", quartet, "-m", "dcj", "--tree", tmp_path / "trees.nwk", status=2)
    assert "differ in D" in ran.err


def test_simulated_lengths_follow_the_prior():
    options = {"target": "posterior", "prior_mean": 4, "chromosomes": 3, "blocks": 30}
    history = rearrange.simulate("dcj", leaves=200, seed=1, **options).as_json()
    lengths = np.array([len(each) for each in history["scenarios"].values()])
    assert lengths.mean() == pytest.approx(4, abs=0.8)
    assert (lengths == 0).mean() == pytest.approx(0.2, abs=0.08)
    assert sum(history["parameters"].values()) == pytest.approx(1)
