"""Find plugins through the entry-point group `rearrange`, and look their parts up by name."""

import logging
import sys
from collections.abc import Collection, Iterable
from contextlib import redirect_stdout
from functools import cache
from importlib import metadata
from typing import Any, Generic, TypeVar

import attrs
import pluggy
from attrs import define, field, frozen

from rearrange.discovery import hooks
from rearrange.errors import InputError, a_few, suggestion
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import PROBLEMS, Problem
from rearrange.interfaces.sampler import GUARANTEES, Sampler
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.target import TARGETS

Part = TypeVar("Part", Model, Sampler, Statistic)


@frozen
class Plugin:
    """One entry point, and why it is unusable if it is."""

    name: str
    package: str
    version: str
    failure: str | None = None

    def __str__(self) -> str:
        return f"{self.name} ({self.package} {self.version})"


@frozen
class Offer(Generic[Part]):
    """A model, sampler or statistic, and the plugin that it comes from."""

    part: Part
    plugin: Plugin


@define
class Registry:
    """The parts that a set of entry points offers."""

    plugins: list[Plugin] = field(factory=list)
    models: list[Offer[Model]] = field(factory=list)
    samplers: list[Offer[Sampler]] = field(factory=list)
    statistics: list[Offer[Statistic]] = field(factory=list)
    _found: dict[str, Model] = field(factory=dict, init=False)

    def load(self, entry: metadata.EntryPoint) -> None:
        """Add a plugin's parts: all of them, or none and the reason."""
        package, version = (entry.dist.name, entry.dist.version) if entry.dist else ("?", "?")
        plugin = Plugin(entry.name, package, version)
        try:
            with redirect_stdout(sys.stderr):  # Standard output is for results.
                hook = _hooks_of(entry.load())
                models = _offers(hook.rearrange_models(), Model, plugin)
                samplers = _offers(hook.rearrange_samplers(), Sampler, plugin)
                statistics = _offers(hook.rearrange_statistics(), Statistic, plugin)
        except (Exception, SystemExit) as error:
            failure = f"{type(error).__name__}: {error}"
            self.plugins.append(Plugin(entry.name, package, version, failure))
            logging.getLogger("rearrange").warning("Plugin %s is left out. %s", plugin, failure)
            return
        self.plugins.append(plugin)
        self.models += models
        self.samplers += samplers
        self.statistics += statistics

    def model(self, model: str | Model) -> Model:
        """The model with this name. A model object stands for itself."""
        if isinstance(model, Model):
            check_declared(model)
            self._refuse_borrowed_name(model)
            return model
        if not isinstance(model, str):
            raise InputError(f"A model is a name or an instance of Model, not {model!r}.")
        if model not in self._found:
            self._found[model] = self._only("model", model, self.models)
        return self._found[model]

    def _refuse_borrowed_name(self, model: Model) -> None:
        """Samplers are matched by name, and another model's would give wrong results."""
        namesakes = [offer for offer in self.models if offer.part.name == model.name]
        if (
            namesakes
            and all(type(offer.part) is not type(model) for offer in namesakes)
            and any(model.name in (offer.part.models or ()) for offer in self.samplers)
        ):
            raise InputError(
                f"{type(model).__name__} has the name '{model.name}', which belongs to the plugin "
                f"{namesakes[0].plugin}. Give it a `name` of its own."
            )

    def sampler(self, name: str, problem: Problem) -> Sampler:
        """The sampler with this name for that problem."""
        taking = _specific_first(
            [offer for offer in self.samplers if offer.part.applies_to(problem)]
        )
        return self._only(f"{described(problem)} sampler", name, taking, self.scopes(name))

    def scopes(self, name: str) -> str:
        """Sentences on what the samplers with this name serve."""
        named = (o.part for o in self.samplers if o.part.name.casefold() == name.casefold())
        return "".join(f" {sentence}" for sentence in dict.fromkeys(map(scope, named)))

    def serving(self, model: str, problem: str, target: str = "parsimony") -> list[Sampler]:
        """The samplers for a model and a kind of problem, in the order that `auto` tries."""
        serving = (offer for offer in self.samplers if offer.part.serves(model, problem))
        return _by_priority([offer for offer in serving if target in offer.part.targets])

    def taking(self, problem: Problem) -> list[Sampler]:
        """The samplers for one problem, in the order in which `auto` tries them."""
        return _by_priority([offer for offer in self.samplers if offer.part.applies_to(problem)])

    def _only(self, what: str, name: str, offers: list[Offer[Part]], hint: str = "") -> Part:
        found = [offer for offer in offers if offer.part.name.casefold() == name.casefold()]
        if len(found) > 1:
            rivals = " and ".join(str(offer.plugin) for offer in found)
            raise InputError(f"The {what} '{name}' is offered by {rivals}. Uninstall one.")
        if not found:
            names = sorted({offer.part.name for offer in offers})
            broken = "".join(
                f" Plugin {plugin} is left out: {plugin.failure}"
                for plugin in self.plugins
                if plugin.failure
            )
            raise InputError(
                f"There is no {what} '{name}'. {suggestion(name, names)}{hint}{broken}"
            )
        return found[0].part


def scope(sampler: Sampler) -> str:
    """A sentence on what a sampler serves."""
    models = "any model" if sampler.models is None else a_few(f"'{m}'" for m in sampler.models)
    targets = "" if "parsimony" in sampler.targets else f", with --target {a_few(sampler.targets)}"
    return f"A sampler '{sampler.name}' serves {a_few(sampler.problems)} under {models}{targets}."


def described(problem: Problem) -> str:
    """What a sampler has to serve, in a few words."""
    target = "" if problem.is_parsimony else f" {problem.target.name}"
    return f"{problem.model.name} {problem.kind}{target}" + " (with known ancestors)" * bool(
        problem.known_ancestors
    )


def _by_priority(offers: list[Offer[Sampler]]) -> list[Sampler]:
    samplers = [offer.part for offer in _specific_first(offers)]
    return sorted(samplers, key=lambda each: (each.priority is None, -(each.priority or 0)))


def _specific_first(offers: list[Offer[Sampler]]) -> list[Offer[Sampler]]:
    """A sampler written for a model stands in for the general one of the same name."""
    specific = {offer.part.name for offer in offers if offer.part.models is not None}
    return [o for o in offers if o.part.models is not None or o.part.name not in specific]


def _hooks_of(module: object) -> pluggy.HookRelay:
    interface = getattr(module, "REARRANGE_INTERFACE", None)
    if interface != hooks.INTERFACE:
        stated = "none" if interface is None else repr(interface)
        raise ImportError(
            f"this version of rearrange needs REARRANGE_INTERFACE = {hooks.INTERFACE}, "
            f"and it states {stated}"
        )
    # Each plugin has a manager of its own, so that one's failure cannot stop another's hooks.
    manager = pluggy.PluginManager("rearrange")
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    for name, hook in vars(manager.hook).items():
        if hasattr(module, name) and not hook.get_hookimpls():
            raise TypeError(f"its function {name} lacks the decorator @hookimpl")
    if not manager.get_hookcallers(module):
        raise TypeError(f"it defines none of the hooks {a_few(vars(manager.hook))}")
    return manager.hook


def _offers(results: Iterable[object], kind: Any, plugin: Plugin) -> list[Offer[Any]]:
    offers = []
    for result in results:
        if not isinstance(result, Iterable):
            raise TypeError(f"its hook gives {result!r}, where a list is needed")
        for part in result:
            if not isinstance(part, kind):
                raise TypeError(f"its hook gives {part!r}, which is no instance of {kind.__name__}")
            check_declared(part)
            offers.append(Offer[Any](part, plugin))
    return offers


def check_declared(part: Model | Sampler | Statistic) -> None:
    """Raise `InputError` if a part's class attributes are missing or make no sense."""
    owner = type(part).__name__
    if not (isinstance(name := getattr(part, "name", None), str) and name):
        raise InputError(f"{owner} must set `name` to a string.")
    if isinstance(part, Statistic) and not hasattr(part, "columns"):
        raise InputError(f"{owner} must set `columns`.")
    if not isinstance(part, Sampler):
        return
    if getattr(part, "guarantee", None) not in GUARANTEES:
        raise InputError(f"{owner} must set `guarantee` to one of {a_few(GUARANTEES)}.")
    choices = {"problems": PROBLEMS, "counts": ("exact", "estimate"), "targets": tuple(TARGETS)}
    for attribute, allowed in choices.items():
        values = getattr(part, attribute, None)
        if not isinstance(values, Collection) or not set(values) <= set(allowed):
            raise InputError(f"{owner} must set `{attribute}` to a tuple from {a_few(allowed)}.")
    if isinstance(part.models, str):
        raise InputError(f"{owner} must set `models` to a tuple of names, or to None.")
    if any(isinstance(value, type(field())) for value in vars(type(part)).values()):
        raise InputError(f"{owner} has options, so it needs the decorator @attrs.frozen.")


@cache
def registry() -> Registry:
    """Everything that is installed."""
    installed = Registry()
    for entry in sorted(metadata.entry_points(group="rearrange"), key=lambda entry: entry.name):
        installed.load(entry)
    return installed


def model_named(name: str) -> Model:
    """The installed model with this name."""
    return registry().model(name)


def options_of(sampler: Sampler) -> "dict[str, attrs.Attribute[Any]]":
    """The options that a sampler declares, by name."""
    kind: type = type(sampler)
    fields = attrs.fields(kind) if attrs.has(kind) else ()
    return {field.alias: field for field in fields if field.init}
