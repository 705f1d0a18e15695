"""Every reference value, to the last digit, under default options."""

import json
import shlex
from pathlib import Path

import pytest

import rearrange
from running_cli import run

CASES = Path(__file__).with_name("cases")
REAL = Path(__file__).resolve().parents[2] / "shared" / "cases" / "real.jsonl"


def rows(path):
    found = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    return [pytest.param(row, id=f"{number}") for number, row in enumerate(found, 1)]


@pytest.mark.parametrize(
    "row", rows(CASES / "counts.jsonl") + rows(CASES / "known-ancestors.jsonl")
)
def test_the_count_equals_the_reference(row):
    tree = rearrange.parse_tree(row["tree"]) if row.get("tree") else None
    genomes = rearrange.parse_genomes(row["genomes"])
    found = rearrange.count(genomes, row["model"], tree=tree, problem=row["problem"]).as_json()
    assert (found["score"], found["count"], found["optimal"]) == (row["score"], row["count"], True)


@pytest.mark.parametrize("row", rows(REAL))
def test_the_count_on_real_genomes_equals_the_reference(row, shared, monkeypatch):
    monkeypatch.chdir(shared / "data")
    arguments = shlex.split(row["args"]) if isinstance(row["args"], str) else row["args"]
    found = run("count", *arguments, "--json").json
    assert (found["score"], found["count"], found["optimal"]) == (row["score"], row["count"], True)


def test_every_real_genome_file_reads(shared):
    files = sorted((shared / "data").glob("*/*.txt"))
    sizes = [len(rearrange.read_genomes(file)) for file in files]
    assert sizes == [12, 13, 15, 7, 7, 219, 219, 8]
