"""What every command shares: groups of options, and the exit status of each failure."""

import dataclasses
import functools
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import typer

from rearrange.cli.terminal import tell
from rearrange.errors import OutOfTime, RearrangeError

BAD_INPUT, SHORTFALL, INTERRUPTED = 2, 3, 130


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Spread each dataclass among the parameters into its fields, and report failures plainly."""
    own = inspect.signature(function).parameters
    groups = {
        name: (each.annotation, inspect.signature(each.annotation).parameters)
        for name, each in own.items()
        if isinstance(each.annotation, type) and dataclasses.is_dataclass(each.annotation)
    }
    spread = [each for name, each in own.items() if name not in groups]
    spread += [each for _, fields in groups.values() for each in fields.values()]

    @functools.wraps(function)
    def run(**values: Any) -> None:
        for name, (group, fields) in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields})
        if "given" in values and "resources" in values:
            values["given"].time_limit = values["resources"].max_time
        try:
            try:
                function(**values)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            discard_output()
        except OutOfTime as error:
            _fail(str(error), SHORTFALL)
        except RearrangeError as error:
            _fail(f"Error: {error}", BAD_INPUT)
        except OSError as error:
            discard_output()
            _fail(f"Error: {error.filename or 'output'}: {error.strerror or error}.", BAD_INPUT)
        except MemoryError:
            _fail("Error: there is not enough memory for this run.", BAD_INPUT)
        except KeyboardInterrupt:
            _fail("Interrupted.", INTERRUPTED)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in spread]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in spread}
    return run


def finish(shortfalls: tuple[str, ...]) -> None:
    """End with the status that says a result lacks a guarantee, if it does."""
    if shortfalls:
        _fail(f"Not guaranteed: {'; '.join(shortfalls)}.", SHORTFALL)


def discard_output() -> None:
    """Send what is still to be printed nowhere, once standard output has failed."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _fail(message: str, status: int) -> NoReturn:
    tell(message)
    raise typer.Exit(status)
