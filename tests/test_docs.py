"""The commands and the code in the README and the docs work. See `running_docs` for the rules."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import running_docs
from installing import environment

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def ran(page, scratch):
    shutil.copytree(ROOT / "examples", scratch / "work" / "examples")
    return subprocess.run(
        [sys.executable, running_docs.__file__, page],
        cwd=scratch / "work",
        env=environment(scratch / "site"),
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_of_a_page_runs(page, tmp_path):
    result = ran(page, tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse\ntrue\n```",
        "<!-- exit 3 -->\n```sh\ntrue\n```",
        "```python\nx = 1\n```\n```python\nassert x == 2\n```",
        "```sh\necho one\n```\n<!-- output -->\n```text\ntwo\n```",
    ],
    ids=["command", "status", "code", "output"],
)
def test_a_wrong_page_fails(text, tmp_path):
    (tmp_path / "page.md").write_text(text)
    assert "AssertionError" in ran(tmp_path / "page.md", tmp_path).stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_that_exist(page):
    prose = running_docs.FENCED.sub("", page.read_text())
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
