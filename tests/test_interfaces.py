"""Ragged draws, targets, known ancestors and what a model inherits."""

import math
import pickle
from itertools import combinations

import numpy as np
import pytest
from attrs import evolve

import rearrange
from rearrange.engine.mcmc.traces import trace_statistics
from rearrange.interfaces.draws import concatenated
from rearrange.interfaces.target import Posterior
from rearrange.plugin import Draws, Independent, Sampler, along
from rearrange.results.counts import UNSETTLED
from rearrange_dcj import DCJ
from toy_models import CutsAndJoins
from toy_samplers import PROBLEM, SCENARIOS

SOURCE = PROBLEM.pair[0]
DETOUR = along([SOURCE, SOURCE.rejoined([SOURCE.adjacencies[0]]), SOURCE])
POSTERIOR = evolve(PROBLEM, target=Posterior(prior_mean=5))


def with_detours(detours):
    parts = [np.concatenate([*[DETOUR] * each, SCENARIOS[0]]) for each in detours]
    lengths = np.array([[len(part)] for part in parts], np.int32)
    return Draws(lengths, None, np.concatenate(parts), {"rate": np.array(detours) / 4})


class Detours(Independent):
    score, cost = 4, 0.005

    def draw(self, n, rng):
        return with_detours(rng.integers(2, size=n).tolist())


class DetourSampler(Sampler):
    name, problems, guarantee, targets = "detours", ("pairwise",), "exact", ("posterior",)

    def prepare(self, problem, budget, rng):
        return Detours()


def test_ragged_draws_can_be_cut_joined_and_sent():
    draws = with_detours([0, 2, 1, 0])
    assert draws.offsets.tolist() == [0, 4, 12, 18, 22]
    assert (draws.operations[0, 4:] < 0).all()
    for rows, detours in [(np.array([2, 0]), [1, 0]), (slice(1, 3), [2, 1]), (slice(3, 4), [0])]:
        assert np.array_equal(draws[rows].flat, with_detours(detours).flat)
    whole = pickle.loads(pickle.dumps(concatenated([draws[:1], draws[1:]])))
    assert np.array_equal(whole.flat, draws.flat)
    assert whole.parameters["rate"].tolist() == [0, 0.5, 0.25, 0]
    assert np.array_equal(trace_statistics(draws)[3], trace_statistics(draws[3:])[0])


def test_draws_of_different_lengths_have_statistics_with_errors(tmp_path):
    asked = {"sampler": DetourSampler(), "n": 200, "seed": 1}
    samples = rearrange.sample(POSTERIOR, out=tmp_path, **asked)
    lengths = samples.lengths["b"]
    branch = samples.statistics["branches"]["b", "a"]
    assert (branch.mean, branch.exact, set(lengths)) == (lengths.mean(), False, {4, 6})
    assert branch.mc_error == pytest.approx(lengths.std(ddof=1) / math.sqrt(200))
    assert samples.statistics["kinds"]["join"].mean == pytest.approx((lengths.mean() - 4) / 2)
    stored = rearrange.read_run(tmp_path)
    assert (stored.problem.target, stored.count) == (POSTERIOR.target, None)
    assert list(stored) == list(rearrange.sample(POSTERIOR, **asked))
    assert [len(each.scenarios["b"]) for each in stored] == lengths.tolist()
    assert [each.as_json()["parameters"]["rate"] for each in stored] == [*(lengths - 4) / 8]
    with pytest.raises(rearrange.InputError, match="or target"):
        other = evolve(PROBLEM, target=Posterior(prior_mean=6))
        rearrange.sample(other, out=tmp_path, resume=True, **asked)


def test_a_sampler_serves_only_the_targets_that_it_declares():
    with pytest.raises(rearrange.InputError, match="--target posterior"):
        rearrange.sample(PROBLEM, sampler=DetourSampler())
    with pytest.raises(rearrange.InputError, match="no scj pairwise posterior sampler 'exact'"):
        rearrange.sample(POSTERIOR, sampler="exact")
    with pytest.raises(rearrange.InputError, match="Only most parsimonious"):
        rearrange.count(POSTERIOR)


def test_a_subclass_with_other_moves_inherits_nothing_that_was_written_for_the_old():
    class Fissions(DCJ):
        name = "fissions"
        moves = CutsAndJoins.moves

    genomes = rearrange.parse_genomes(">a\n1 2 3 $\n>b\n1 -2 3 $")
    assert rearrange.distance(*genomes.values(), DCJ()) == 1
    found, truth = rearrange.count(genomes, Fissions()), rearrange.count(genomes, "scj")
    assert (found.score, found.count) == (truth.score, truth.count)


def test_the_search_takes_only_the_ancestors_that_a_model_allows():
    class OnePiece(CutsAndJoins):
        def may_be_ancestor(self, genome):
            return len(genome.adjacencies) == 2 and len(genome.chromosomes) == 1

    genomes = rearrange.parse_genomes(">a\n1 2 $ 3 $\n>b\n1 $ 2 3 $\n>c\n1 $ 2 $ 3 $")
    model = OnePiece()
    leaves = [set(genome.undirected.adjacencies) for genome in genomes.values()]
    empty = genomes["c"].undirected
    scores = [
        sum(len({*joins} ^ leaf) for leaf in leaves)
        for joins in combinations(combinations(range(6), 2), 2)
        if len({*sum(joins, ())}) == 4 and model.may_be_ancestor(empty.rejoined(join=joins))
    ]
    found = rearrange.count(genomes, model)
    assert (found.score, found.count) == (min(scores), scores.count(min(scores)))
    assert found.score > rearrange.count(genomes, CutsAndJoins()).score


@pytest.mark.parametrize("doubts", [(), ("Try harder.",)])
def test_a_count_of_the_solutions_found_is_never_called_exact(doubts):
    class Some(Independent):
        score, at_least, missing = 4, 20, 0.2

        def draw(self, n, rng):
            return Draws.of_pair(SCENARIOS[rng.integers(20, size=n)])

    class Finder(Sampler):
        name, problems, guarantee, counts = "finder", ("pairwise",), "exact", ("estimate",)

        def prepare(self, problem, budget, rng):
            return Some()

    Some.doubts = doubts
    samples = rearrange.sample(PROBLEM, sampler=Finder(), n=10)
    count = samples.count
    assert (str(count), count.exact, count.count) == ("at least 20", False, None)
    assert 10 ** np.array(count.log10_interval) == pytest.approx([20, 25])
    assert rearrange.Count.from_json(count.as_json()) == count
    assert samples.shortfalls == count.shortfalls == (UNSETTLED,) * len(doubts)
    assert samples.converged != bool(doubts)


def test_an_unknown_table_is_named_with_those_that_exist():
    with pytest.raises(rearrange.InputError, match=r"no table 'brunches'\. Did you mean branches"):
        rearrange.sample(PROBLEM, n=2).to_pandas("brunches")
