"""The command line. A command imports what it needs when it runs, so that `--help` is quick."""

import gc
import logging
import os
from typing import Annotated

import typer

from rearrange.cli import (
    blocks,
    check,
    compare,
    compiling,
    count,
    distance,
    inspect,
    likelihood,
    models,
    report,
    sample,
    simulate,
    steps,
    test,
)
from rearrange.cli.commands import command
from rearrange.cli.terminal import Talk

app = typer.Typer(
    help="Count and uniformly sample most parsimonious genome rearrangement histories.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command(cls=models.WithSamplerOptions)(command(sample.sample))
app.command(cls=models.WithSamplerOptions)(command(count.count))
app.command()(command(compare.compare))
app.command("compile")(command(compiling.compile_all))
app.command("test", cls=models.WithSamplerOptions)(command(test.run_test))
for function in (
    likelihood.likelihood,
    distance.distance,
    steps.steps,
    report.report,
    inspect.inspect,
    blocks.blocks,
    simulate.simulate,
    models.models,
    check.check,
):
    app.command()(command(function))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"rearrange {version('rearrange')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    log = logging.getLogger("rearrange")
    log.setLevel(logging.INFO)
    if not any(isinstance(handler, Talk) for handler in log.handlers):
        log.addHandler(Talk())


def main() -> None:
    """Run the command that `sys.argv` names."""
    # Workers are processes, and a pool of BLAS threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Starting makes many objects, and nearly no garbage.
    app(prog_name="rearrange")
