"""Input past a limit is refused, and the docs state the limits that the code has."""

from pathlib import Path

import pytest

import rearrange
from rearrange.limits import LIMITS


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[1] / "docs/reference/limits.md").read_text()
    assert all(f"| {limit:,}" in page for limit in LIMITS.values())


@pytest.mark.parametrize(
    ("limit", "genomes", "tree"),
    [
        ("blocks", ">a\n1 2 3 4\n>b\n1 2 3 4", "(a,b);"),
        ("blocks", "".join(f">{b}\na.1:{b}-{b} +\n" for b in range(4)), "(a,b);"),
        ("genomes", ">a\n1\n>b\n1\n>c\n1\n>d\n1", "(a,b);"),
        ("tree nodes", ">a\n1\n>b\n1\n>c\n1", "(a,b,c);"),
        ("blocks times tree nodes", ">a\n1 2\n>b\n1 2", "(a,b);"),
        ("bytes of input", ">a\n1\n>b\n1", "(a,b);"),
    ],
)
def test_input_past_a_limit_is_refused(limit, genomes, tree, monkeypatch, tmp_path):
    monkeypatch.setitem(LIMITS, limit, 3)
    (tmp_path / "genomes").write_text(genomes)
    with pytest.raises(rearrange.InputError, match=f"{limit} are past the limit of 3"):
        read = rearrange.read_genomes(tmp_path / "genomes")
        rearrange.pose(read, "scj", rearrange.parse_tree(tree))
