"""Read the input that the options name."""

from pathlib import Path
from typing import Any

from attrs import frozen

from rearrange.cli.options import NO_GENOMES, Input, Target
from rearrange.cli.terminal import say, tell
from rearrange.commands.bundled import example, example_for
from rearrange.commands.posing import pose, problem_named
from rearrange.discovery.registry import registry
from rearrange.errors import InputError
from rearrange.formats.context import Context
from rearrange.formats.genomes import from_permutation
from rearrange.formats.source import Source
from rearrange.formats.trees import read_tree, read_trees
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem
from rearrange.markers.blocks import Blocks
from rearrange.markers.reading import Reading, load

_GRACE_SECONDS = 1.5
"""Reading gets this long whatever the time limit, so that a small input always gives a result."""


@frozen
class Read:
    """Genomes, a tree, and the record of where they came from."""

    genomes: dict[str, Genome]
    trees: list[Tree]
    record: dict[str, Any]
    blocks: Blocks | None = None
    """The blocks, if they were built from markers."""

    @property
    def tree(self) -> Tree | None:
        """The one tree, if there is any."""
        return self.trees[0] if self.trees else None


def read(
    given: Input,
    model: str | None = None,
    problem: str | None = None,
    sampler: str | None = None,
    for_a_program: bool = False,
    quietly: bool = False,
    all_trees: bool = False,
) -> Read:
    """Read the input. With none, a person gets an example that suits the model and the problem."""
    named = [each for each in (given.genomes, given.example, given.permutation) if each is not None]
    if len(named) > 1:
        raise InputError("Give one of GENOMES, --example and --permutation.")
    if [given.genomes, given.tree, given.names, given.orthogroups].count("-") > 1:
        raise InputError("Only one input can come from standard input.")
    problem = problem and problem_named(problem)
    paths: dict[str, Any] = {"genomes": given.genomes, "tree": given.tree, "names": given.names}
    paths["orthogroups"] = given.orthogroups
    circular = given.circular
    if given.genomes is None and given.permutation is None:
        if given.example is not None:
            bundled = example(given.example)
        elif for_a_program or given != Input():
            raise InputError(NO_GENOMES)
        else:
            bundled = example_for(registry().model(model) if model else None, problem, sampler)
        if not for_a_program:
            opening = "Bundled example" if named else "No genomes given, so the bundled example"
            say(f"{opening} '{bundled.name}' (simulated): {bundled.about}.\n")
        is_pair = given.pick is not None and given.pick.strip(", ").count(",") == 1
        wants_tree = problem in ("labeling", "tree-scenario") or not (problem or is_pair)
        paths["genomes"] = bundled.genomes_file
        paths["tree"] = given.tree or (bundled.tree_file if wants_tree else None)
        circular |= bundled.circular
    if given.permutation is not None and (
        given.names or given.exclude or given.orthogroups or given.min_markers
    ):
        raise InputError(
            "--names, --exclude and the options of markers do not apply to --permutation."
        )
    limit = given.time_limit and max(given.time_limit, _GRACE_SECONDS)
    with Budget.starting_now(limit, 1).in_force():
        found = _read_files(given, paths, circular, all_trees)
    if found.blocks is not None and not quietly:
        tell(found.blocks.summary() + "\n")
    return found


def _read_files(given: Input, paths: dict[str, Any], circular: bool, all_trees: bool) -> Read:
    record = {name: value for name, value in vars(given).items() if value and name not in paths}
    record.pop("time_limit", None)
    path = paths.pop("genomes")
    files = {role: Source.read(path) for role, path in paths.items() if path is not None}
    for role, source in files.items():
        record[role] = {"file": Path(source.name).name, "sha256": source.checksum}
    trees = []
    if "tree" in files:
        trees = read_trees(files["tree"]) if all_trees else [read_tree(files["tree"])]
    if given.permutation is not None:
        return Read(from_permutation(given.permutation, circular=circular), trees, record)
    reading = Reading(
        circular=circular,
        names=files.get("names"),
        exclude=given.exclude or (),
        orthogroups=files.get("orthogroups"),
    )
    context = Context.of(given.pick, trees[0] if trees else None)
    genomes, checksum = load(path, given.min_markers, context, reading, files.values())
    name = "standard input" if path == "-" else Path(path).absolute().name
    record["genomes"] = {"file": name, "sha256": checksum}
    if isinstance(genomes, Blocks):
        return Read(dict(genomes), trees, record | {"markers": genomes.as_json()}, genomes)
    return Read(dict(genomes), trees, record)


def read_problem(
    given: Input,
    model: str,
    problem: str | None,
    sampler: str | None,
    for_a_program: bool,
    target: Target | None = None,
) -> tuple[Problem, dict[str, Any]]:
    """The problem that the options pose, and the record of its input."""
    registry().model(model)
    found = read(given, model, problem, sampler, for_a_program)
    posed = pose(
        found.genomes,
        model,
        found.tree,
        problem,
        given.pick,
        given.shared_blocks,
        **vars(target or Target()),
    )
    return posed, found.record
