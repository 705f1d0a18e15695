"""What is installed: each model's samplers and guarantees for each problem, and the plugins."""

import inspect
from typing import Any

from attrs import asdict

from rearrange.discovery.registry import options_of, registry
from rearrange.interfaces.problem import PROBLEMS
from rearrange.interfaces.sampler import Sampler


def models() -> list[dict[str, Any]]:
    """The facts that `rearrange models` prints. Samplers are in the order that `auto` tries."""
    installed = registry()
    return [
        {
            "name": offer.part.name,
            "about": _about(offer.part),
            "plugin": asdict(offer.plugin, filter=lambda field, _: field.name != "failure"),
            "problems": {
                problem: list(map(_described, installed.serving(offer.part.name, problem)))
                for problem in PROBLEMS
            },
        }
        for offer in installed.models
    ]


def _described(sampler: Sampler) -> dict[str, Any]:
    return {
        "name": sampler.name,
        "about": _about(sampler),
        "guarantee": sampler.guarantee,
        "counts": list(sampler.counts),
        "auto": sampler.priority is not None,
        "options": {
            name: {
                "type": getattr(field.type, "__name__", None) or str(field.type),
                "default": getattr(sampler, field.name),
                "help": field.metadata.get("help", ""),
            }
            for name, field in options_of(sampler).items()
        },
    }


def _about(part: object) -> str:
    return " ".join(inspect.cleandoc(type(part).__doc__ or "").split("\n\n")[0].split())
