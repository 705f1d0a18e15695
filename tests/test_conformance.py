"""The bundled plugins pass the conformance kit: every sampler, on every problem that it serves."""

import pytest

from rearrange.interfaces.problem import PROBLEMS
from rearrange.testing import check_count, check_draws, checks, small_problems
from running_cli import run

MODELS = ["dcj", "reversal", "scj"]


@pytest.mark.parametrize("check", [c for model in MODELS for c in checks(model, cases=10)], ids=str)
def test_a_bundled_part_conforms(check):
    check()


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize("model", MODELS)
def test_the_default_method_counts_and_draws_uniformly(model, kind):
    counts = {problem: check_count(problem) for problem in small_problems(model, kind, 10, seed=1)}
    richest = max((problem for problem in counts if counts[problem] <= 200), key=counts.get)
    assert check_draws(richest) > 1


def test_the_command_lists_each_check_and_refuses_unknown_names():
    lines = run("check", "dcj", "--sampler", "search", "--problem", "median", "--cases", 4).out
    assert "ok      dcj median search draws" in lines
    assert "Did you mean dcj" in run("check", "djc", status=2).err
    assert "Did you mean median" in run("check", "dcj", "--problem", "medain", status=2).err
