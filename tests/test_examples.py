"""The example plugins pass the kit, and get the rest of the framework for free."""

import json
import subprocess
from pathlib import Path

import pytest

from installing import environment, install

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    variables = environment(site)
    for example in ("block_interchange", "shuffle", "translocations"):
        install(EXAMPLES / example, site)

    def run(*arguments):
        ran = subprocess.run(
            ["rearrange", *arguments], env=variables, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    return run


def test_block_interchanges_pass_the_kit(run):
    rows = json.loads(
        run("check", "block-interchange", "--problem=pairwise", "--cases=6", "--json")
    )
    assert {"check": "block-interchange distance", "result": "ok"} in rows


def test_a_fast_distance_takes_a_model_to_real_sizes(run):
    backwards = " ".join(map(str, range(1000, 0, -1)))
    assert "500" in run("distance", "--model", "block-interchange", "--permutation", backwards)


def test_a_derived_model_loads_beside_its_base(run):
    assert "3" in run("distance", "--model", "translocations", "--permutation", "1 3 2 4").split()


def test_an_added_statistic_reaches_the_run_folder(run, tmp_path):
    # Each join waits for both cuts, so every scenario gets two cuts ahead.
    run("sample", "-m", "scj", "--sampler=shuffle", "--permutation=1 -2 3", f"--out={tmp_path}/run")
    (table,) = tmp_path.glob("**/open_cuts.tsv")
    header, row = (line.split("\t") for line in table.read_text().splitlines())
    assert float(row[header.index("mean")]) == 2


def test_an_added_samplers_option_is_in_the_help(run):
    assert "least_share" in run("sample", "--help").replace("-", "_")
