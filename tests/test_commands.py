"""The commands, as a user and as a pipeline see them."""

import os
import subprocess
import sys
from fractions import Fraction
from itertools import pairwise

import pytest

import rearrange
from rearrange.results.counts import NOT_EXACT, OUT_OF_TIME
from running_cli import run

MODELS = ["scj", "dcj", "reversal"]
TRIPLE = ">a\n1 2 3 $\n>b c\n1 -2 3 $\n>=d\n-3 1 2 $\n"
COMMAND = [sys.executable, "-m", "rearrange"]


@pytest.mark.parametrize("model", MODELS)
def test_with_no_genomes_an_example_runs_under_a_heading(model):
    out = run("sample", "--model", model, "-n", 10).out
    assert "bundled example" in out.splitlines()[0]
    assert "exactly uniform" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sample -m scj --json", "No genomes"),
        ("sample -m scj --pick a,b", "No genomes"),
        ("sample -m scj --tree x", "No genomes"),
        ("sample -m scj --out x", "needs genomes"),
        ("sample --example tiny", "--model"),
        ("sample -m scg", "Did you mean scj"),
        ("sample -m scj --example tiny -n 0", "-n must be"),
        ("sample -m scj --example tiny -n 2000000000", "past the limit"),
        ("sample -m scj --example tiny --seed -1", "seed"),
        ("sample -m scj --example tiny --max-time 0", "--max-time"),
        ("sample -m scj --example tiny --jobs 0", "--jobs"),
        ("sample -m scj --example tiny --resume", "need --out"),
        ("sample -m scj --example tiny --permutation 1", "one of"),
        ("sample -m scj --example tiny --problem pairwise", "--pick"),
        ("sample -m scj --example tiny --sampler exact -o nonsense", "KEY=VALUE"),
        ("count -m scj --example tiny --method quick", "--method"),
        ("count -m scj --permutation 1 --problem labeling", "needs --tree"),
        ("count -m reversal --example mammals", "dcj"),
        ("simulate -m dcj --blocks 2000000", "past the limit"),
        ("simulate -m reversal --chromosomes 2", "dcj"),
    ],
)
def test_bad_usage_is_status_2_with_the_cause(arguments, message):
    assert message in run(*arguments.split(), status=2).err


def test_a_count_longer_than_python_prints_is_whole():
    cuts = " $ ".join(map(str, range(1, 2002)))
    pair = f">a\n{cuts.replace('$', '')}\n>b\n{cuts}"
    found = run("count", "-", "-m", "scj", "--json", stdin=pair).json
    assert (found["score"], len(found["count"]), found["log10_interval"]) == (2000, 5736, None)


def test_draws_print_in_the_documented_form():
    (line,) = run("sample", "-m", "reversal", "--permutation", "1 -2 3", "-n", 1, "--json").lines
    cut, join = [["1h", "2h"], ["2t", "3t"]], [["1h", "2t"], ["2h", "3t"]]
    assert line == {
        "ancestors": {},
        "scenarios": {"target": [{"cut": cut, "join": join, "span": [2, 2]}]},
    }
    (line,) = run("sample", "-", "-m", "scj", "-n", 1, "--json", stdin=TRIPLE).lines
    assert line == {"ancestors": {"median": ["1 2 $", "3 $"]}, "scenarios": {}}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("problem", ["pairwise", "median-scenario", "tree-scenario"])
def test_identical_genomes_of_one_block_have_one_empty_history(model, problem, tmp_path):
    (tmp_path / "tree").write_text("(a,b);")
    tree = ["--tree", tmp_path / "tree"] * (problem == "tree-scenario")
    given = ("-", "-m", model, "--problem", problem, *tree, "--json")
    assert run("count", *given, stdin=">a\n0\n>b\n0").json["count"] == "1"
    (line,) = run("sample", *given, "-n", 1, stdin=">a\n0\n>b\n0").lines
    assert line["scenarios"]["b"] == []


def test_distances_come_as_json_tsv_and_phylip():
    def printed(form):
        return run("distance", "-", "-m", "dcj", form, stdin=TRIPLE)

    assert printed("--json").json["distances"] == [[0, 1, 1], [1, 0, 2], [1, 2, 0]]
    assert printed("--tsv").out.splitlines()[::3] == ["genome\ta\tb c\t'=d", "'=d\t1\t2\t0"]
    assert printed("--phylip").out.splitlines()[::2] == ["3", "b_c        1 0 2"]


def test_inspect_shows_what_would_stop_a_run():
    seen = run("inspect", "-", "--json", stdin=">a\n1 2 2 $ 3 @\n>b\n1 3 $").json
    assert (seen["blocks"], seen["shared_blocks"]) == (3, 2)
    assert [(row["missing"], row["repeated"]) for row in seen["genomes"]] == [(0, 1), (1, 0)]
    assert "--shared-blocks" in run("inspect", "-", stdin=">a\n1 2 $\n>b\n1 $").out


def test_every_model_has_a_default_sampler_for_every_problem():
    listed = {model["name"]: model["problems"] for model in run("models", "--json").json["models"]}
    for model in MODELS:
        assert len(listed[model]) == 5
        assert all(samplers[0]["auto"] for samplers in listed[model].values())
    assert "gibbs" in run("models").out


@pytest.mark.parametrize("model", MODELS)
def test_step_shares_are_those_among_all_scenarios(model):
    pair = rearrange.from_permutation("-3 2 1 -4")
    steps = rearrange.steps(pair, model, shares=True)
    total = rearrange.count(pair, model).count
    assert steps.shares == [Fraction(count, total) for count in steps.scenarios]
    firsts = [s.scenarios["target"][0] for s in rearrange.sample(pair, model, n=3000, seed=1)]
    for operation, share in zip(steps, steps.shares, strict=True):
        assert abs(firsts.count(operation) - 3000 * share) < 5 * (3000 * share) ** 0.5
    printed = run("steps", "-m", model, "--permutation", "-3 2 1 -4", "--shares", "--json").json
    assert printed["steps"] == len(printed["operations"]) == len(set(firsts))


def test_an_exact_count_past_the_budget_gives_an_estimate_with_status_3():
    given = ("count", "-m", "reversal", "--example", "bacteria", "--json", "--seed", 1)
    genomes = rearrange.simulate("reversal", blocks=40, operations=60, seed=1).text()
    found = run(
        *given[:3], "-", *given[5:], "--method", "exact", "--effort", 0.01, stdin=genomes, status=3
    ).json
    assert (found["exact"], found["count"], found["shortfalls"]) == (False, None, [NOT_EXACT])
    assert run(*given, "--method", "estimate").json["log10_interval"] is not None


def test_running_out_of_time_is_said_in_the_json():
    given = ("-m", "scj", "--example", "vertebrates", "-n", 10**8, "--max-time", 1, "--json")
    assert f'"shortfalls": ["{OUT_OF_TIME}"]' in run("sample", *given, status=3).out[-200:]


@pytest.mark.parametrize("model", MODELS)
def test_a_simulated_history_leads_to_its_genomes(model, tmp_path):
    made = rearrange.simulate(model, leaves=4, blocks=8, operations=15, seed=1)
    everyone, tree = made.genomes | made.history.ancestors, made.tree
    assert made.history.score == 15
    for parent, child in tree.edges:
        path = made.history.genomes_along(tree.names[child])
        assert (path[0], path[-1]) == (everyone[tree.names[parent]], everyone[tree.names[child]])
        assert all(rearrange.distance(*step, model) == 1 for step in pairwise(path))
    given = ("simulate", "-m", model, "--leaves", 4, "--blocks", 8, "--operations", 15, "--seed", 1)
    run(*given, "--out", tmp_path)
    assert rearrange.read_genomes(tmp_path / "genomes.txt") == made.genomes
    assert rearrange.read_tree(tmp_path / "tree.nwk") == tree
    assert "--overwrite" in run(*given, "--out", tmp_path, status=2).err


def test_simulation_follows_branch_lengths():
    tree = rearrange.parse_tree("(a:0,b:1);")
    made = rearrange.simulate("dcj", tree=tree, operations=9, seed=1)
    assert made.history.lengths == {"a": 0, "b": 9}


def test_a_closed_pipe_ends_quietly():
    given = ["sample", "-m", "dcj", "--example", "mammals", "-n", "100000000", "--json"]
    with subprocess.Popen(COMMAND + given, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        assert job.stdout.readline().startswith(b"{")
        job.stdout.close()
        assert (job.stderr.read(), job.wait()) == (b"", 0)


def test_kernels_compile_where_no_folder_is_writable(tmp_path):
    (tmp_path / "kernels.py").write_text(
        "from rearrange.kernels import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
        "print(twice(21))\n"
    )
    (tmp_path / "__pycache__").write_text("A file in the way stops even root.")
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{tmp_path}/kernels.py")
    script = [sys.executable, tmp_path / "kernels.py"]
    assert subprocess.check_output(script, env=os.environ | blocked) == b"42\n"


def test_help_loads_nothing_heavy():
    script = "import sys, rearrange.cli; print({'numpy', 'numba', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"set()\n"
