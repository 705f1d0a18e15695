"""Run the blocks of a Markdown page in order, in the current folder.

`python` blocks share a namespace, and `sh` blocks a working directory. A comment on the line before
a fence changes what happens:

    <!-- not run: WHY -->   the block is skipped
    <!-- file: NAME -->     the block is written to that file
    <!-- append: NAME -->   the block is added to the end of that file
    <!-- exit N -->         the commands end with that status
    <!-- output -->         the block before printed these lines; `...` stands for any text
"""

import contextlib
import importlib
import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from rearrange.discovery.registry import registry

FENCED = re.compile(
    r"^(?: *<!-- (?P<directive>[^\n]*?) -->\n+)?(?P<fence> *```)(?P<language>\w*)\n"
    r"(?P<body>.*?)^(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    line: int
    language: str
    directive: str
    body: str


def blocks(text):
    for found in FENCED.finditer(text):
        line = text.count("\n", 0, found.start("body")) + 1
        body = re.sub(f"(?m)^{found['fence'][:-3]}", "", found["body"])
        yield Block(line, found["language"], found["directive"] or "", body)


def shell(commands, status):
    with tempfile.NamedTemporaryFile("r") as ended_in:
        script = f"trap 'pwd > {ended_in.name}' EXIT\n{commands}"
        ran = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        os.chdir(ended_in.read().strip())
    assert ran.returncode == status, f"status {ran.returncode}:\n{ran.stdout[-3000:]}"
    importlib.invalidate_caches()
    registry.cache_clear()  # The commands may have installed a plugin.
    return ran.stdout


def run(page):
    namespace, printed = {"__name__": "__main__"}, ""
    for block in blocks(page.read_text()):
        print(f"{page.name}:{block.line}", file=sys.stderr)
        word, _, argument = block.directive.partition(" ")
        if word in ("file:", "append:"):
            with Path(argument).open("w" if word == "file:" else "a") as file:
                file.write(block.body)
        elif word == "output":
            for line in block.body.splitlines():
                pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
                assert re.search(pattern, " ".join(printed.split())), f"no {line!r} in:\n{printed}"
        elif block.directive.startswith("not run:"):
            continue
        elif block.language in ("sh", "bash", "shell", "console"):
            printed = shell(block.body, int(argument) if word == "exit" else 0)
        elif block.language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(compile("\n" * (block.line - 1) + block.body, page, "exec"), namespace)
            printed = output.getvalue()


if __name__ == "__main__":
    run(Path(sys.argv[1]))
