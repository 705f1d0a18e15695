"""Derived models, lower bounds, moves as arrays, and the particles that serve any model."""

import math
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import rearrange
from rearrange.interfaces.nearer import overrides
from rearrange.plugin import Arrangement, Budget, Derived, InputError, OverBudget, between
from rearrange.testing import (
    CheckFailed,
    Exhaustive,
    check_bound,
    check_count,
    check_draws,
    check_genomes,
    checks,
    judge_count,
    judge_draws,
)
from rearrange_dcj import DCJ
from running_cli import run
from toy_models import Pancakes

EXAMPLE = Path(__file__).parents[1] / "examples/translocations/rearrange_translocations.py"
Translocations = runpy.run_path(str(EXAMPLE))["Translocations"]
MODEL = Translocations()


def posed(source, target, model=MODEL):
    return rearrange.pose(rearrange.parse_genomes(f">A\n{source}\n>B\n{target}"), model)


@pytest.mark.parametrize("check", checks(MODEL, ["particles"], cases=8), ids=str)
def test_the_example_conforms(check):
    check()


def test_a_derived_model_inherits_neither_the_distance_nor_the_exact_sampler():
    problem = posed("1 3 2 4 5 6 7 $", "1 2 3 4 5 6 7 $")
    assert (MODEL.lower_bound(*problem.pair), MODEL.distance(*problem.pair)) == (2, 3)
    assert len(MODEL.steps(*problem.pair)) > 0
    with pytest.raises(InputError, match="no translocations pairwise sampler 'exact'"):
        rearrange.count(problem, sampler="exact")


def test_particles_take_the_detours_that_a_hurdle_needs():
    problem = posed("1 3 2 4 $", "1 2 3 4 $")
    assert check_count(problem, "particles") == check_draws(problem, "particles") > 2


def test_particles_sample_a_real_size_without_rings():
    genomes = rearrange.simulate(MODEL, blocks=300, chromosomes=10, operations=40, seed=1).genomes
    samples = rearrange.sample(genomes, MODEL, n=100, seed=1)
    assert (samples.sampler, samples.shortfalls) == ("particles", ())
    kinds = {key for (key,), each in samples.statistics["kinds"].items() if each.mean}
    assert "inversion" in kinds
    assert not kinds & set(MODEL.without)
    check_genomes(rearrange.pose(genomes, MODEL))


def test_dcj_proposals_are_unbiased_among_many_even_paths():
    source = "1 2 3 $ 4 5 6 $ 7 $ 8 $ 9 10 $ 11 12 $ 13 14 $"
    problem = posed(source, "1 $ 2 -5 $ 4 -3 $ 6 7 -8 9 $ 10 12 $ 11 14 13 $", "dcj")
    assert judge_count(problem, "particles", against="exact").passed
    assert judge_draws(problem, "particles", against="exact").passed


def test_dcj_without_rings_counts_the_reversal_scenarios_of_a_circle():
    class Circle(Derived):
        name, base, without = "circle", "dcj", MODEL.without

    made = rearrange.simulate("reversal", blocks=80, circular=True, operations=30, seed=1)
    one, other = (
        rearrange.count(made.genomes, model, precision=0.04, seed=1)
        for model in (Circle(), "reversal")
    )
    assert one.score == other.score
    assert one.log10 == pytest.approx(other.log10, abs=0.1)


def test_proposals_with_wrong_chances_are_caught():
    class Careless(Derived):
        name, base = "careless", "dcj"

        def propose(self, genomes, target, rng):
            found = super().propose(genomes, target, rng)
            return found._replace(
                log_chances=found.log_chances + (found.operations[..., 0, 0, 0] % 2)
            )

    with pytest.raises(CheckFailed, match="not uniform"):
        check_draws(posed("1 2 3 4 $", "-3 1 $ 4 -2 $", Careless()), "particles")


class Inverting(Derived):
    name, base, weights = "inverting", "dcj", {"inversion": 2}


def test_weights_tilt_the_draws_and_leave_the_count():
    problem = posed("1 2 3 $ 4 $", "-3 1 $ 4 -2 $", Inverting())
    assert check_count(problem) == check_draws(problem) == Exhaustive(problem).count
    plain = rearrange.sample(problem.under("dcj"), n=2000, seed=1)
    tilted = rearrange.sample(problem, n=2000, seed=1)
    less, more = (each.statistics["kinds"]["inversion"] for each in (plain, tilted))
    assert more.mean > less.mean + 5 * math.hypot(less.mc_error, more.mc_error)


def test_weights_tilt_a_simulation():
    start, rng = posed("1 2 3 $ 4 $", "1 2 3 4 $").pair[0], np.random.default_rng(1)
    model = Inverting()
    listed = model.classify(start, model.operations(start)[:, None])
    share = 2 * np.sum(listed == 0) / (len(listed) + np.sum(listed == 0))
    kinds = Counter(
        model.classify(start, model.wander(start, 1, rng)[None]).item() for _ in range(900)
    )
    assert kinds[0] / 900 == pytest.approx(share, abs=4 * math.sqrt(0.25 / 900))


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"without": ["fision"]}, "Did you mean fission"), ({"weights": {"fusion": 0}}, "positive")],
)
def test_a_declaration_that_makes_no_sense_is_refused(fields, message):
    model = type("Odd", (Derived,), {"name": "odd", "base": "dcj"} | fields)()
    with pytest.raises(InputError, match=message):
        posed("1 2 $", "2 1 $", model)


def test_a_base_without_proposals_serves_by_its_lists():
    class Long(Derived):
        name, base = "long", "reversal"

        def allows(self, genomes, operations):
            pairs = zip(map(Arrangement, genomes), operations, strict=True)
            spans = np.array([self.spans(genome, own[:, None])[:, 0] for genome, own in pairs])
            return spans[..., 1] > spans[..., 0]

    problem = posed("-3 2 1 -4 5 $", "1 2 3 4 5 $", Long())
    assert check_count(problem, "particles") > 1


class BoundedPancakes(Pancakes):
    """A flip mends at most one breakpoint."""

    def lower_bound(self, source, target):
        return len(set(source.adjacencies) - set(target.adjacencies))


def test_a_lower_bound_leads_to_the_distance():
    check_bound(BoundedPancakes())
    pair = posed("-2 -1 5 -3 4 6 7 $", "1 2 3 4 5 6 7 $", Pancakes()).pair
    assert BoundedPancakes().distance(*pair) == Pancakes().distance(*pair)


def test_a_bound_above_the_distance_is_caught():
    class Bold(BoundedPancakes):
        def lower_bound(self, source, target):
            return 2 * super().lower_bound(source, target)

    with pytest.raises(CheckFailed, match="`lower_bound` gives"):
        check_bound(Bold())


def test_a_distance_that_cannot_be_proved_is_refused():
    order = " ".join(map(str, [2, 1, *(block * (-1) ** block for block in range(3, 60))]))
    pair = rearrange.pose(rearrange.from_permutation(order), BoundedPancakes()).pair
    with pytest.raises(OverBudget, match="at least"), Budget(effort=0.01).in_force():
        BoundedPancakes().distance(*pair)


def test_moves_may_be_given_as_operations_and_then_inherit_nothing():
    class Fewer(DCJ):
        name = "fewer"

        def operations(self, genome):
            listed = super().operations(genome)
            return listed[(listed < 0).any(axis=(1, 2, 3))]

    start = posed("1 2 3 $", "1 2 3 $").pair[0]
    after = np.array([move.partners for move in Fewer().moves(start)])
    assert len(between(start.partners[None], after)) == len(Fewer().operations(start))
    assert not any(overrides(Fewer(), name) for name in ("distance", "propose", "wander"))


def test_the_kit_takes_real_genomes():
    words = ("--example", "mammals", "--sampler", "matching", "--sampler", "search", "--json")
    rows = {row["check"]: row for row in run("check", "dcj", *words).json}
    assert rows["dcj genomes"]["result"] == rows["dcj pairwise matching draws"]["result"] == "ok"
    assert 1 < rows["dcj pairwise matching draws"]["detectable_bias"] < 1.5
    assert rows["dcj pairwise search draws"]["result"] == "declined"
