import json
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from attrs import frozen

import rearrange
from rearrange import clock
from rearrange.commands.comparison import trial
from rearrange.plugin import Chain, Declined, Draws, Independent, Sampler, prepared
from rearrange.statistics.breakpoints import reuse
from rearrange.testing import CheckFailed, check_draws
from running_cli import run
from toy_models import Pancakes
from toy_samplers import PROBLEM, SCENARIOS, StickySampler

QUICK = {"seconds": 0.15, "seed": 1}
MAMMALS = rearrange.example("mammals").genomes


class Weighted(Independent):
    """The 24 orders of four cuts, of which the first is `weight` times as likely as another."""

    score, cost = 4, 1e-6

    def __init__(self, weight, claimed, repeats):
        self.shares = np.array([weight, *[1] * 23]) / (weight + 23)
        self.claimed, self.repeats = claimed, repeats

    def count(self):
        return self.claimed

    def draw(self, n, rng):
        return Draws.of_pair(SCENARIOS[rng.choice(24, n, p=self.shares).repeat(self.repeats)[:n]])


@frozen
class Mine(Sampler):
    name, problems, guarantee = "mine", ("pairwise",), "exact"
    weight: float = 1.0
    claimed: int | None = None
    repeats: int = 1

    def prepare(self, problem, budget, rng):
        return Weighted(self.weight, self.claimed, self.repeats)


class Tilted(Independent):
    """Of two uniform draws, takes the one with more reuse."""

    def __init__(self, exact):
        self.exact, self.score, self.cost = exact, exact.score, 2 * exact.cost

    def draw(self, n, rng):
        draws = self.exact.draw(2 * n, rng)
        return draws[2 * np.arange(n) + reuse(draws).reshape(n, 2).argmax(axis=1)]


class Still(Chain):
    """Stays at a uniform draw."""

    def __init__(self, exact):
        self.exact, self.score = exact, exact.score

    def start(self, number, rng):
        return self.exact.draw(1, rng).operations[0]

    def advance(self, state, steps, rng):
        return state

    def observe(self, state):
        return state.copy()


@frozen
class Wrapping(Sampler):
    name, problems, guarantee = "wrapping", ("pairwise",), "chain"
    wrapper: object

    def prepare(self, problem, budget, rng):
        return self.wrapper(prepared(problem, budget, rng))


def raising(error):
    def wrapper(exact):
        raise error

    return Wrapping(wrapper)


def test_honest_samplers_of_every_model_agree_and_are_uniform():
    rows = run("compare", "--permutation", "-3 2 1 -4", "--seconds", 0.1, "--json").json
    assert {row["model"] for row in rows} >= {"dcj", "reversal", "scj"}
    assert not [row for row in rows if row["flags"] or row["status"] == "crashed"]
    exact = next(row for row in rows if (row["model"], row["sampler"]) == ("reversal", "exact"))
    truth = rearrange.count(rearrange.from_permutation("-3 2 1 -4"), "reversal")
    assert (exact["score"], exact["count"]) == (truth.score, str(truth.count))
    assert exact["ess_per_second"] == exact["draws"] / exact["seconds"]
    assert exact["seconds"] >= 0.1
    assert exact["uniformity"] > 1e-3


def test_a_biased_sampler_fails_the_test_of_uniformity_with_nothing_to_compare_it_to():
    (honest,), (biased,) = (rearrange.compare(PROBLEM, None, Mine(w), **QUICK) for w in (1, 4))
    assert (honest.status, biased.status) == ("ok", "flagged")
    assert biased.flags[0] == "its draws are not uniform"


def test_a_bias_among_too_many_solutions_to_list_is_blamed_on_the_right_sampler():
    result = rearrange.compare(MAMMALS, "dcj", [Wrapping(Tilted), "exact"], seconds=0.3, seed=1)
    assert [row.status for row in result] == ["flagged", "inconclusive"]
    assert result[0].flags[0].startswith("disagrees with exact on")
    assert result[0].uniformity is None
    assert result[0].statistics["reuse rate"].mean > result[1].statistics["reuse rate"].mean


def test_a_sampler_that_runs_alone_is_held_to_an_exact_one():
    (row,) = rearrange.compare(MAMMALS, "dcj", Wrapping(Tilted), seconds=0.3, seed=1)
    assert row.flags[0].startswith("disagrees with exact on")


def test_a_sampler_with_nothing_to_compare_it_to_is_inconclusive():
    (row,) = rearrange.compare(MAMMALS, "dcj", "exact", **QUICK)
    assert (row.status, row.detectable_bias) == ("inconclusive", None)


def test_a_biased_sampler_with_too_few_draws_to_show_it_is_inconclusive():
    class Slow(Weighted):
        cost = 1e-3

        def draw(self, n, rng):
            clock.set_back(-0.005 * n)
            return super().draw(n, rng)

    (row,) = rearrange.compare(PROBLEM, None, Wrapping(lambda _: Slow(1.5, None, 1)), **QUICK)
    assert row.status == "inconclusive"


def test_the_models_stand_side_by_side_with_intervals_and_versions():
    models = ("--model", "dcj,scj,dcj", "--sampler", "exact")
    ran = run("compare", "--permutation", "-3 2 1 -4", *models, "--seconds", 0.1)
    text = ran.out
    assert ran.err.count("as circles") <= 1
    lines = [line for line in text.splitlines() if line]
    assert len(lines) == len(set(lines))
    assert lines[lines.index(next(x for x in lines if "side by side" in x)) + 1].split() == [
        *("dcj", "exact", "scj", "exact")
    ]
    assert re.search("±|x/÷", next(line for line in lines if line.startswith("dcj")))
    assert f"numpy {np.__version__}" in " ".join(text.split())


@pytest.mark.parametrize("genomes", [MAMMALS, rearrange.from_permutation("-3 2 1 -4")])
def test_a_frozen_chain_is_flagged_and_worth_nothing(genomes):
    (row,) = rearrange.compare(genomes, "dcj", Wrapping(Still), **QUICK)
    assert row.flags == ("stuck: a chain never moved",)
    assert row.ess_per_second == 0


def test_a_false_claim_of_a_unique_solution_does_not_excuse_a_frozen_chain():
    class Complacent(Still):
        unique = True

    (row,) = rearrange.compare(PROBLEM, None, Wrapping(Complacent), **QUICK)
    assert row.flags[0] == "stuck: a chain never moved"


def test_a_sampler_with_time_for_one_draw_still_gives_plain_json():
    class Slow(Tilted):
        def __init__(self, exact):
            self.exact, self.score, self.cost = exact, exact.score, 1

        def draw(self, n, rng):
            clock.set_back(-1)
            return self.exact.draw(n, rng)

    result = rearrange.compare(PROBLEM, None, [Wrapping(Slow), "exact"], **QUICK)
    assert [row.status for row in result] == ["inconclusive", "ok"]
    assert json.loads(json.dumps(result.as_json(), allow_nan=False))[0]["draws"] == 1


def test_a_chain_may_stand_still_on_the_only_solution():
    (row,) = rearrange.compare(
        rearrange.from_permutation("1 -2 3"), "dcj", Wrapping(Still), **QUICK
    )
    assert row.status == "ok"


@pytest.mark.parametrize(
    ("sampler", "flag"),
    [
        (Mine(1e12), "stuck: all draws are the same"),
        (Mine(repeats=20), "its draws are not independent"),
        (Mine(claimed=25), "disagrees with exact on the count"),
    ],
)
def test_false_claims_of_an_exact_sampler_are_flagged(sampler, flag):
    mine, exact = rearrange.compare(PROBLEM, None, [sampler, "exact"], **QUICK)
    assert flag in mine.flags
    assert exact.status == "ok"


def test_a_wrong_claim_of_the_optimum_is_flagged():
    def wrapper(exact):
        exact.score += 1
        return exact

    wrong, exact = rearrange.compare(PROBLEM, None, [Wrapping(wrapper), "exact"], **QUICK)
    assert (wrong.flags[-1], exact.flags) == ("disagrees with exact on the score", ())


def test_chains_on_separate_islands_are_unconverged_and_a_slow_chain_is_worth_less():
    samplers = [StickySampler(0.5, islands=2), StickySampler(0.5)]
    apart, mixed = rearrange.compare(PROBLEM, None, samplers, **QUICK)
    assert (apart.status, mixed.status) == ("unconverged", "ok")
    assert apart.rhat > 1.1 > mixed.rhat
    assert apart.ess / apart.draws < mixed.ess / mixed.draws / 2


def test_whatever_a_sampler_does_it_gets_a_row_and_the_others_run(capfd):
    def noisy(exact):
        print("chatter")
        return exact

    samplers = [
        raising(ZeroDivisionError("oops")),
        raising(SystemExit(4)),
        Wrapping(lambda exact: os._exit(1)),
        Wrapping(lambda exact: None),
        raising(Declined("Not today.")),
        Wrapping(noisy),
    ]
    rows = rearrange.compare(PROBLEM, None, samplers, **QUICK)
    assert [row.status for row in rows] == [*["crashed"] * 4, "declined", "ok"]
    assert rows[0].reason.startswith("ZeroDivisionError: oops (")
    assert (rows[2].reason, rows[4].reason) == ("Its process died.", "Not today.")
    assert "chatter" not in capfd.readouterr().out


def test_a_sampler_that_never_returns_is_stopped(monkeypatch):
    monkeypatch.setattr(trial, "_HUNG_SECONDS", 0.5)
    hanging = Wrapping(lambda exact: threading.Event().wait())
    (row,) = rearrange.compare(PROBLEM, None, hanging, seconds=0.01)
    assert row.status == "timed out"


def test_rows_that_max_time_cuts_off_say_so():
    hanging = Wrapping(lambda exact: threading.Event().wait())
    result = rearrange.compare(PROBLEM, None, [hanging, "exact"], max_time=0.5)
    assert [row.reason for row in result] == ["--max-time passed first."] * 2
    assert result.shortfalls == ("time ran out",)


def test_a_model_that_is_not_installed_runs_beside_one_that_refuses():
    genomes = rearrange.from_permutation("3 -1 2", circular=True)
    refused, ran = rearrange.compare(genomes, [Pancakes(), "dcj"], "search", **QUICK)
    assert refused.status == "refused"
    assert "linear chromosomes only" in refused.reason
    assert refused.as_json()["ess_per_second"] is None
    assert ran.status == "ok"
    genomes = rearrange.from_permutation("3 -1 2")
    (row,) = rearrange.compare(genomes, Pancakes(), "search", **QUICK)
    assert row.count.count == rearrange.count(genomes, Pancakes()).count


@pytest.mark.parametrize("elsewhere", ["jobs", "executor"])
def test_rows_keep_their_order_on_workers(elsewhere):
    with ThreadPoolExecutor(1) as threads:
        where = {"jobs": 2} if elsewhere == "jobs" else {"executor": threads}
        rows = rearrange.compare(PROBLEM, None, ["exact", Mine(4), "search"], **QUICK, **where)
    found = [(row.sampler, row.status) for row in rows]
    assert found == [("exact", "ok"), ("mine", "flagged"), ("search", "ok")]


def test_the_table_and_the_report_show_a_tree_and_keep_names_as_text(tmp_path):
    genomes, tree, out = tmp_path / "g.txt", tmp_path / "t.nwk", tmp_path / "out"
    genomes.write_text("><script>\n1 2 $\n>a$b$\n1 $ 2 $\n>c\n1 2 $\n>d\n1 $ 2 $\n")
    tree.write_text("(('<script>','a$b$'),(c,d));")
    command = ("compare", genomes, "--tree", tree, "-m", "scj,reversal", "--seconds", 0.1)
    text = run(*command, "--out", out).out
    assert "length of <script>" in text
    assert "Refused    reversal: The model 'reversal' takes one chromosome" in text
    page = (out / "report.html").read_text()
    assert "length of &lt;script&gt;" in page
    assert "length of <script>" not in page
    assert page.count("<svg") == 2
    rows = json.loads((out / "comparison.json").read_text())
    assert {row["status"] for row in rows if row["model"] == "scj"} == {"ok"}
    assert "--overwrite" in run(*command, "--out", out, status=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--example", "tiny-pair", "--sampler", "exat"], "Did you mean exact"),
        (["--example", "tiny-pair", "--model", "dcjj"], "Did you mean dcj"),
        (["--example", "tiny-pair", "--seconds", "0"], "--seconds must be"),
        (["--example", "tiny-pair", "--seconds", "nan"], "--seconds must be"),
        (["--example", "tiny-pair", "--overwrite"], "needs --out"),
        (["--json"], "No genomes"),
        (["-"], "--shared-blocks"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, message):
    assert message in run("compare", *arguments, status=2, stdin=">a\n1 2 3\n>b\n1 2\n").err


def test_samplers_of_the_posterior_are_compared_by_their_statistics():
    genomes = rearrange.from_permutation("-2 1 3")
    target = {"target": "posterior", "prior_mean": 2, "sites": "blocks", "rates": "equal"}
    rows = rearrange.compare(genomes, "dcj", **target, **QUICK)
    assert len(rows) > 1
    assert {(row.score, row.flags) for row in rows} == {(None, ())}
    assert all(row.draws and row.statistics for row in rows)
    assert "target" in run("compare", "--permutation", "2 1", "--target", "x", status=2).err


def test_the_kit_sees_the_same_bias_at_real_size():
    with pytest.raises(CheckFailed, match="disagree with 'exact'"):
        check_draws(rearrange.pose(MAMMALS, "dcj"), Wrapping(Tilted))
