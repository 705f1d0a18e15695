"""Run the command line in this process."""

import json
from typing import NamedTuple

from typer.testing import CliRunner

from rearrange.cli import app


class Ran(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return Ran(result.stdout, result.stderr)
