"""`rearrange models`, and the samplers' options in the help of other commands."""

import json
import textwrap
from typing import Any

from typer.core import TyperCommand

from rearrange.cli import options as shared
from rearrange.cli.terminal import facts, say, table

_DRAWS = {"exact": "exact", "chain": "Markov chain", "particles": "particles"}


def models(as_json: shared.Json = False) -> None:
    """List the models, with the samplers and guarantees for each problem."""
    from attrs import asdict

    from rearrange.discovery import catalogue
    from rearrange.discovery.registry import registry

    found, plugins = catalogue.models(), registry().plugins
    if as_json:
        say(json.dumps({"models": found, "plugins": list(map(asdict, plugins))}, default=str))
        return
    for model in found:
        rows = [
            [
                "" if place else problem,
                sampler["name"] + "*" * sampler["auto"],
                _DRAWS[sampler["guarantee"]],
                " or ".join(sampler["counts"]) or "-",
            ]
            for problem, samplers in model["problems"].items()
            for place, sampler in enumerate(samplers)
        ]
        say(f"{model['name']}: {model['about']}")
        say(textwrap.indent(table(["problem", "sampler", "draws", "count"], rows, left=4), "  "))
        say()
    say("* auto tries these in order, and takes the first that fits the budget.")
    say("Exact draws are independent and uniform. Chains and particles have a uniform target.\n")
    say(
        facts(
            ("Left out", f"{p}: {p.failure}") if p.failure else ("Plugin", str(p)) for p in plugins
        )
    )


class WithSamplerOptions(TyperCommand):
    """A command whose help ends with the options of the installed samplers."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from rearrange.discovery import catalogue

        rows: dict[tuple[str, str], dict[str, None]] = {}
        for model in catalogue.models():
            for sampler in (each for some in model["problems"].values() for each in some):
                for name, option in sampler["options"].items():
                    usage = f"{sampler['name']}: {name}={option['type']}"
                    text = f"{option['help']}  [default: {option['default']}]"
                    rows.setdefault((usage, text), {})[model["name"]] = None
        if rows:
            with formatter.section("Options of samplers (--sampler NAME --option KEY=VALUE)"):
                formatter.write_dl(
                    [(usage, f"({', '.join(on)}) {text}") for (usage, text), on in rows.items()]
                )
