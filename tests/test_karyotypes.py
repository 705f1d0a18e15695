"""Linkage groups and representative ancestors, held to every solution of small problems."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import rearrange
from enumerating import all_histories, as_samples, at_nodes, of_ancestor, with_coordinates
from rearrange.interfaces.reference import Layout
from rearrange.statistics.arranging import written_out
from rearrange.testing import small_problems


def listed(model):
    for problem in map(with_coordinates, small_problems(model, "labeling", n=16)):
        if histories := all_histories(problem):
            yield problem, histories


def is_whole(genome, blocks):
    return any(blocks <= {str(abs(each)) for each in held} for held, _ in genome.chromosomes)


@pytest.mark.parametrize("threshold", [0.6, 1])
@pytest.mark.parametrize("model", ["scj", "dcj"])
def test_a_linkage_group_has_the_support_of_all_its_blocks_together(model, threshold):
    seen = set()
    for problem, histories in listed(model):
        samples = as_samples(problem, histories).focused(threshold=threshold)
        blocks, table = samples.to_pandas("ancestral_blocks"), samples.statistics["linkage_groups"]
        for name, rows in blocks.groupby("ancestor"):
            assert sorted(rows["block"]) == sorted(problem.blocks)
            genomes = [at_nodes(each)[problem.tree.names.index(name)] for each in histories]
            groups = {number: set(own["block"]) for number, own in rows.groupby("linkage_group")}
            for number, group in groups.items():
                support = np.mean([is_whole(genome, group) for genome in genomes])
                assert table[name, number].mean == pytest.approx(support)
                assert support >= threshold
                seen.add((support < 1, len(group) > 1 and len(set(genomes)) > 1))
            for one, other in combinations(groups.values(), 2):
                assert np.mean([is_whole(genome, one | other) for genome in genomes]) < threshold
    assert (False, True) in seen, "no group is certain where order is not"
    assert ((True, True) in seen) == (threshold < 1)


@pytest.mark.parametrize("model", ["scj", "dcj", "reversal"])
def test_the_representative_is_the_draw_nearest_to_the_others(model):
    choices = 0
    for problem, histories in listed(model):
        samples = as_samples(problem, histories)
        reference = samples.focus.layout(problem)
        for name, chosen in samples.representatives.items():
            genomes = [at_nodes(each)[problem.tree.names.index(name)] for each in histories]
            numbers = Counter(len(genome.chromosomes) for genome in genomes)
            modal = max(sorted(numbers), key=numbers.get)
            held = {
                g: {k for k in of_ancestor(problem, "", g, reference) if k[0] == "associations"}
                for g in genomes
            }
            distances = {
                genome: (
                    len(genome.chromosomes) != modal,
                    sum(len(held[genome] ^ held[other]) for other in genomes),
                    sum((genome.partners != other.partners).sum() for other in genomes),
                )
                for genome in held
            }
            assert distances[problem.model.arrange(chosen)] == min(distances.values())
            choices += len(set(distances.values())) > 1
    assert choices


@pytest.mark.parametrize("order", ["3 4 1 2 @", "-2 -1 -4 -3 @", "-4 -3 -2 1 @", "2 -1 3 4 @"])
def test_circles_begin_with_one_block_and_mostly_follow_the_reference(order):
    genomes = rearrange.parse_genomes(f">reference\n1 2 3 4 @\n>other\n{order}")
    partners = genomes["other"].undirected.partners
    written = written_out(partners, Layout("", genomes["reference"]))
    assert abs(written.order[0]) == 1
    assert (written.order > 0).sum() >= 3
    assert written.undirected == genomes["other"].undirected
