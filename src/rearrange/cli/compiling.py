"""`rearrange compile`."""

from typing import Annotated

from rearrange.cli import options as shared
from rearrange.cli.terminal import say


def compile_all(model: Annotated[list[str] | None, shared.MODEL] = None) -> None:
    """Compile every method now, for a container or a cluster, so that no run has to."""
    from rearrange.commands.compiling import precompile

    precompile(model)
    say("Compiled. Runs on this kind of processor start at once.")
