"""The sampler `branch` under reversals, where hurdles and the single chromosome matter."""

import json
from itertools import combinations, permutations, product

import numpy as np
import pytest

import rearrange
from rearrange.plugin import Arrangement, Budget, OverBudget
from rearrange.testing import FALSE_ALARM, tally, uniformity
from rearrange_reversal.medians import Branch


def posed(orders, end="$"):
    text = "".join(f">G{i}\n{' '.join(map(str, order))} {end}\n" for i, order in enumerate(orders))
    return rearrange.pose(rearrange.parse_genomes(text), "reversal", problem="median")


def solved(problem, **limits):
    return Branch().prepare(problem, Budget(**limits), np.random.default_rng(0))


def total(problem, genome):
    return sum(problem.model.distance(genome, leaf) for leaf in problem.known.values())


def medians_of(problem):
    solutions = solved(problem)
    seen = tally(problem, solutions.draw(25 * solutions.count(), np.random.default_rng(1)))
    assert len(seen) == solutions.count()
    assert uniformity(seen.values(), len(seen)) > FALSE_ALARM
    return solutions.score, {history[0][0] for history in seen}


@pytest.mark.parametrize("circular", [False, True])
def test_unsigned_genomes_with_their_many_hurdles_agree_with_exhaustive_search(circular):
    rng = np.random.default_rng(circular)
    every = [
        Arrangement.from_permutation([*np.multiply(order, signs), *[6] * circular], circular)
        for order in permutations(range(1, 6))
        for signs in product([1, -1], repeat=5)
    ]
    for genomes in [2, 4, *[3] * 10]:
        orders = [rng.permutation(5 + circular) + 1 for _ in range(genomes)]
        problem = posed(orders, "@" if circular else "$")
        totals = [total(problem, genome) for genome in every]
        least = min(totals)
        best = {genome for genome, score in zip(every, totals, strict=True) if score == least}
        assert medians_of(problem) == (least, best)


def test_an_optimal_median_may_break_an_adjacency_that_most_genomes_share():
    problem = posed([[1, 2, 3, 4], [3, 1, 2, 4], [1, 3, 2, 4]])
    given = [adjacency for genome in problem.known.values() for adjacency in genome.adjacencies]
    shared = {adjacency for adjacency in given if given.count(adjacency) > 1}
    assert any(not shared <= set(median.adjacencies) for median in medians_of(problem)[1])


def test_a_fortress_counts_in_the_score():
    fortress = [2, 4, 3, 5, 1, 6, 8, 10, 9, 11, 7, 12, 14, 16, 15, 17, 13]
    problem = posed([fortress, range(1, 18), range(1, 18)])
    assert Branch().best_median(problem, Budget())[1:] == (16, 16)


def test_an_unfinished_search_gives_one_chromosome_and_a_true_bound():
    rng = np.random.default_rng(2)
    problem = posed([(rng.permutation(16) + 1) * rng.choice([1, -1], 16) for _ in range(3)])
    optimum = solved(problem).score
    with pytest.raises(OverBudget, match="the optimum is between"):
        solved(problem, effort=1e-6)
    genome, score, bound = Branch().best_median(problem, Budget(effort=1e-6))
    assert bound < optimum <= score == total(problem, genome)
    assert len(genome.permutation) == 16


def test_the_reference_triples_reach_the_peer_score(shared):
    rows = map(json.loads, (shared / "cases" / "medians.jsonl").read_text().splitlines())
    for row in (row for row in rows if row["model"] == "reversal"):
        problem = rearrange.pose(rearrange.parse_genomes(row["genomes"]), "reversal")
        score, medians = medians_of(problem)
        assert {total(problem, median) for median in medians} == {score} == {row["peer_score"]}


def test_no_neighbour_of_a_real_median_is_better_or_missed(shared):
    genomes = rearrange.read_genomes(shared / "data" / "campanulaceae" / "genomes.txt")
    for names in list(combinations(genomes, 3))[::60]:
        problem = rearrange.pose(genomes, "reversal", pick=names)
        score, medians = medians_of(problem)
        for move in problem.model.moves(min(medians, key=repr)):
            assert total(problem, move) >= score + (move not in medians)
