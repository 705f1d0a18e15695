from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import numpy as np
import pytest

import rearrange
from rearrange.commands.hypotheses.replichores import NeutralReplichores
from rearrange.commands.hypotheses.simulating import Analysis, Null
from rearrange.commands.hypotheses.sites import cut_at
from rearrange.engine import workers
from rearrange.interfaces.reference import Layout
from rearrange.plugin import Arrangement, Draws, along
from running_cli import run
from toy_models import Pancakes

BACTERIA = ("--example", "bacteria", "--model", "reversal")
AXIS = ("--origin", 0, "--terminus", 2_000_000, "--reference", "sim_strain_a")


def table(circular=True, gap=0, **orders):
    """Genomes with coordinates, in which block `b` is `1000 + b` long."""
    lines = ["genome,chromosome,block,start,end,strand"]
    for name, order in orders.items():
        at = 0
        for block in order:
            end = at + 1000 + abs(block)
            lines.append(f"{name},c,{abs(block)},{at},{end},{'+' if block > 0 else '-'}")
            at = end + gap
    return rearrange.parse_genomes("\n".join(lines), circular=circular)


def flipped(order, *spans):
    order = list(order)
    for begin, end in spans:
        order[begin:end] = [-block for block in reversed(order[begin:end])]
    return order


def test_null_data_is_seldom_rejected_and_its_p_values_are_spread_out():
    def p_value(seed):
        genomes = rearrange.simulate("dcj", blocks=200, operations=100, seed=seed).genomes
        return rearrange.breakpoint_test(genomes, "dcj", simulations=19, n=2, seed=seed).p_value

    p_values = np.array([p_value(seed) for seed in range(40)])
    assert (p_values <= 0.05).sum() <= 7
    assert 0.4 < p_values.mean() < 0.7


def test_reversals_at_a_few_fragile_sites_are_detected():
    spans = np.sort(np.random.default_rng(1).choice(np.arange(0, 200, 10), (15, 2)))
    genomes = rearrange.from_permutation(" ".join(map(str, flipped(range(1, 201), *spans))))
    result = rearrange.breakpoint_test(genomes, "dcj", simulations=39, seed=1)
    assert result.p_value == 1 / 40
    assert result.rejected
    assert result.observed > result.null_interval[1]


def genes(seed, by_length):
    """250 genes of log-normal length, and 55 reversals at gaps that are equally likely, or likely
    in proportion to their length."""
    rng, order = np.random.default_rng(seed), list(range(1, 251))
    lengths, gaps = rng.lognormal(7, 1, 250).astype(int), 1 + rng.lognormal(5, 1.5, 250).astype(int)
    rows = ["genome,chromosome,block,start,end,strand"]
    for name, steps in (("a", 0), ("b", 55)):
        for _ in range(steps):
            chances = gaps / gaps.sum() if by_length else None
            i, j = np.sort(rng.choice(250, 2, replace=False, p=chances))
            order, gaps[i + 1 : j] = flipped(order, (i, j)), gaps[i + 1 : j][::-1]
            kept = rng.integers(1, gaps[[i, j]] + 1)
            gaps[[i, j]] = kept.sum(), max(1, gaps[[i, j]].sum() - kept.sum())
        sizes = lengths[np.abs(order) - 1]
        for block, size, end in zip(order, sizes, np.cumsum(gaps + sizes), strict=True):
            rows.append(f"{name},c,{abs(block)},{end - size},{end},{'-+'[block > 0]}")
    return rearrange.parse_genomes("\n".join(rows))


@pytest.mark.parametrize(("by_length", "sites"), [(False, "the ends"), (True, "between the")])
def test_random_breaks_between_genes_of_uneven_length_are_seldom_rejected(by_length, sites):
    results = [
        rearrange.breakpoint_test(genes(seed, by_length), "dcj", simulations=19, n=1, seed=seed)
        for seed in range(10)
    ]
    assert all(sites in result.null for result in results)
    assert sum(result.rejected for result in results) <= 2


def merged(order, split=0):
    """A pair whose conserved adjacencies are merged, but for the first `split` of them."""
    heads = [b for a, b in pairwise([0, *order]) if b != a + 1 or a == 0 or 0 < a <= split]
    rank = {block: number for number, block in enumerate(sorted(map(abs, heads)), 1)}
    return rearrange.from_permutation(" ".join(str(np.sign(b) * rank[abs(b)]) for b in heads))


def test_merged_blocks_need_the_number_of_sites_and_then_show_fragile_ones():
    spans = np.sort(np.random.default_rng(1).choice(np.arange(0, 2000, 40), (40, 2)))
    genomes = merged(flipped(range(1, 2001), *spans))
    with pytest.raises(rearrange.InputError, match="--sites N"):
        rearrange.breakpoint_test(genomes, "dcj")
    assert rearrange.breakpoint_test(genomes, "dcj", sites=2000, simulations=19, seed=1).rejected


def test_blocks_that_are_only_partly_merged_are_refused_too():
    spans = np.sort(np.random.default_rng(1).integers(2000, size=(60, 2)))
    genomes = merged(flipped(range(1, 2001), *spans), split=25)
    with pytest.raises(rearrange.InputError, match="far below"):
        rearrange.breakpoint_test(genomes, "dcj", simulations=19, seed=1)


def test_a_pair_picked_from_synteny_blocks_is_not_taken_for_genes():
    order = list(range(1, 31))
    genomes = table(gap=10, a=order, b=flipped(order, (3, 9)), c=order[::-1])
    result = rearrange.breakpoint_test(genomes, "dcj", pick="a,b", simulations=3, seed=1)
    assert "any base pair, where" in result.null


def test_more_sites_leave_less_reuse_to_chance():
    genomes = rearrange.simulate("dcj", blocks=100, operations=50, seed=1).genomes
    few, many = (
        rearrange.breakpoint_test(genomes, "dcj", sites=sites, simulations=19, seed=1)
        for sites in ("blocks", 10_000)
    )
    assert few.null_mean > 1.3 > 1.05 > many.null_mean


def test_reversals_about_the_origin_are_detected_only_for_the_true_axis():
    order = flipped(range(1, 101), *((50 - k, 50 + k) for k in (9, 14, 19, 23, 28, 33, 37, 41)))
    genomes = table(a=range(1, 101), b=order)
    true, turned = (
        rearrange.replichore_test(
            genomes, "reversal", origin=o, terminus=t, reference="a", simulations=39, seed=1
        )
        for o, t in ((51_275, 100), (30_000, 82_000))
    )
    assert true.observed < 0.05
    assert true.rejected
    assert not turned.rejected


def test_the_origin_and_terminus_travel_with_their_blocks():
    genomes = table(gap=100, a=[1, -2, 3, 4], b=[1, -3, 2, 4])
    problem = rearrange.pose(genomes, "reversal")
    # The blocks lie at 0-1001, 1101-2103, 2203-3206 and 3306-4310, on a circle of 4310.
    hypothesis = NeutralReplichores.on(problem, 0, 200, 1201)
    before, after = 1201 - 200, (1051 + 3256 - 1201) - 200
    expected = [abs(2 * arc / 4310 - 1) for arc in (before, after)]
    rows = np.array([genome.partners for genome in problem.pair])
    assert hypothesis.imbalance(Layout("a", genomes["a"]), rows) == pytest.approx(expected)
    draws = Draws.of_pair(along(problem.pair)[None])
    assert hypothesis.measure(problem, draws) == pytest.approx([np.mean(expected)])


def test_short_runs_of_segments_and_those_in_gaps_are_not_seen_as_blocks():
    reference = table(circular=False, gap=5000, a=[1, 2, 3])["a"]
    fine = cut_at(Layout("a", reference), "bases")
    size = len(fine.spans)

    def seen(begin, end):
        span = np.searchsorted(fine.spans[:, 0], [begin, end])
        other = Arrangement.from_permutation(flipped(range(1, size + 1), span))
        found = fine.seen_beside_reference({0: fine.genome.directed, 1: other}, 0)
        return [int(np.sign(block)) for block in found[1].order], found[0].spans

    signs, spans = seen(3000, 9000)
    assert signs == [1, -1, 1]
    assert np.abs(spans - reference.spans).max() <= 7
    assert seen(2000, 5000)[0] == [1, 1]
    assert seen(6200, 6700)[0] == [1, 1]


@pytest.mark.parametrize(
    ("model", "example", "pick"),
    [("dcj", "mammals", None), ("reversal", "plastids", "sim_a,sim_b,sim_c")],
)
def test_null_data_is_as_far_apart_as_the_real_data(model, example, pick, monkeypatch):
    scores, last, analyse, statistic = [], [], Analysis.__call__, Null.statistic

    def analysing(self, problem, rng):
        last.append(analyse(self, problem, rng))
        return last[-1]

    def recording(self, rng):
        value = statistic(self, rng)
        scores.append(last[-1].score)
        return value

    monkeypatch.setattr(Analysis, "__call__", analysing)
    monkeypatch.setattr(Null, "statistic", recording)
    genomes = rearrange.example(example).genomes
    result = rearrange.breakpoint_test(genomes, model, pick=pick, simulations=8, seed=1)
    assert scores == [result.score] * 8


def test_a_tree_is_simulated_outwards_from_any_reference():
    example = rearrange.example("tiny")
    for reference in example.genomes:
        result = rearrange.breakpoint_test(
            example.genomes, "dcj", tree=example.tree, reference=reference, simulations=3, seed=1
        )
        assert (result.problem, result.reference) == ("tree-scenario", reference)
        assert len(result.simulated) == 3


def test_one_seed_gives_one_result_on_any_workers(monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_A_POOL", 0)
    genomes = rearrange.example("bacteria").genomes

    def result(seed=1, **where):
        axis = {"origin": 0, "terminus": 2_000_000, "reference": "sim_strain_a"}
        return rearrange.replichore_test(
            genomes, "reversal", simulations=10, seed=seed, **axis, **where
        )

    with ThreadPoolExecutor(2) as threads:
        assert result() == result(jobs=2) == result(executor=threads)
    assert result(seed=2).simulated != result().simulated


def test_a_model_that_is_not_installed_can_be_tested():
    genomes = rearrange.from_permutation("2 -1 3 4")
    result = rearrange.breakpoint_test(genomes, Pancakes(), simulations=19, seed=1)
    assert (result.model, result.simulations) == ("pancakes", 19)


def test_the_posterior_is_refused():
    with pytest.raises(rearrange.InputError, match="Drop the target"):
        rearrange.breakpoint_test(rearrange.from_permutation("2 -1 3"), "dcj", target="posterior")


def test_a_statistic_that_cannot_vary_is_reported():
    ran = run("test", "rbm", "--permutation", "3 -1 2 5 4", "-m", "scj", "--json")
    assert ran.json["p_value"] == 1
    assert "no power" in ran.json["notices"][-1]


def test_simulations_that_fail_count_against_a_rejection(monkeypatch):
    turns = count()

    def every_fourth_fails(self, rng):
        if next(turns) % 4 == 0:
            raise rearrange.Declined("No.")
        return 0.0

    monkeypatch.setattr(Null, "statistic", every_fourth_fails)
    result = rearrange.breakpoint_test(rearrange.from_permutation("3 1 2"), "dcj", simulations=20)
    assert (result.failed, result.p_value) == (5, 6 / 21)


def test_running_out_of_time_gives_the_simulations_so_far(monkeypatch):
    turns = count()

    def twelve_in_time(self, rng):
        if next(turns) == 12:
            raise rearrange.OutOfTime
        return 1.0

    monkeypatch.setattr(Null, "statistic", twelve_in_time)
    ran = run("test", "replichores", *BACTERIA, *AXIS, "--json", status=3)
    assert (ran.json["simulations"], ran.json["shortfalls"]) == (12, ["time ran out"])


def test_the_summary_states_the_null_and_the_verdict():
    text = run("test", "replichores", *BACTERIA, *AXIS, "--simulations", 19, "--seed", 1).out
    assert "terminus 2,000,000 on sim_strain_a" in text
    assert "not rejected at the 5% level" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["replichore", "--permutation", "2 1 3", "--circular", "-m", "reversal", *AXIS[:4]],
            "lengths",
        ),
        (["replichores", "--example", "tiny-pair", "-m", "reversal", *AXIS[:4]], "circular"),
        (["replichores", "--example", "bacteria", "-m", "dcj", *AXIS], "'dcj' does not"),
        (["replichores", *BACTERIA], "Give --origin"),
        (["replichores", *BACTERIA, *AXIS[:4]], "--reference"),
        (["replichores", *BACTERIA, *AXIS, "--origin", 10**9], "is not on sim_strain_a"),
        (["replichores", *BACTERIA, *AXIS, "--terminus", 0], "the same place"),
        (["replichores", *BACTERIA, *AXIS, "--reference", "sim_strain_c"], "Did you mean"),
        (["breakpoints", *BACTERIA, *AXIS], "belong to"),
        (["breakpoints", *BACTERIA, "--sites", "genes"], "--sites is"),
        (["breakpoints", *BACTERIA, "--sites", 5], "fewer than"),
        (["breakpoints", *BACTERIA, "--simulations", 0], "--simulations"),
        (["breakpoints", "--permutation", "2 1", "-m", "dcj", "--sites", "bases"], "coordinates"),
        (["breakpoints", "--permutation", "1 2", "-m", "dcj"], "nothing to test"),
        (["breakpoints", "-m", "dcj"], "No genomes"),
        (["brakepoints", *BACTERIA], "Did you mean breakpoints"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_the_cause(arguments, message):
    assert message in run("test", *arguments, status=2).err
