"""Find plugins through the entry-point group `rearrange`, and look their parts up by name."""

import logging
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from typing import Any, Generic, TypeVar

import pluggy
from attrs import define, field, frozen

from rearrange import hooks
from rearrange.analysis.statistic import Statistic
from rearrange.errors import InputError, suggestion
from rearrange.model import Model
from rearrange.sampler import Sampler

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
            return model
        if not isinstance(model, str):
            raise InputError(f"A model is a name or an instance of Model, not {model!r}.")
        if model not in self._found:
            self._found[model] = self._only("model", model, self.models)
        return self._found[model]

    def sampler(self, name: str, model: str, problem: str) -> Sampler:
        """The sampler with this name for that model and problem."""
        serving = [offer for offer in self.samplers if offer.part.serves(model, problem)]
        return self._only(f"{model} {problem} sampler", name, _specific_first(serving))

    def serving(self, model: str, problem: str) -> list[Sampler]:
        """The samplers for a model and a problem, in the order in which `auto` tries them."""
        offers = [offer for offer in self.samplers if offer.part.serves(model, problem)]
        samplers = [offer.part for offer in _specific_first(offers)]
        return sorted(samplers, key=lambda each: (each.priority is None, -(each.priority or 0)))

    def _only(self, what: str, name: str, offers: list[Offer[Part]]) -> Part:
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
            raise InputError(f"There is no {what} '{name}'. {suggestion(name, names)}{broken}")
        return found[0].part


def _specific_first(offers: list[Offer[Sampler]]) -> list[Offer[Sampler]]:
    """A sampler written for a model stands in for the general one of the same name."""
    specific = {offer.part.name for offer in offers if offer.part.models is not None}
    return [o for o in offers if o.part.models is not None or o.part.name not in specific]


def _hooks_of(module: object) -> pluggy.HookRelay:
    # Each plugin has a manager of its own, so that one's failure cannot stop another's hooks.
    interface = getattr(module, "REARRANGE_INTERFACE", None)
    if interface != hooks.INTERFACE:
        raise ImportError(
            f"it has REARRANGE_INTERFACE = {interface}, and this version of rearrange "
            f"needs {hooks.INTERFACE}"
        )
    manager = pluggy.PluginManager("rearrange")
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    return manager.hook


def _offers(results: Iterable[Iterable[object]], kind: Any, plugin: Plugin) -> list[Offer[Any]]:
    parts = [part for result in results for part in result]
    required = ("name", "problems", "guarantee") if kind is Sampler else ("name",)
    for part in parts:
        if not isinstance(part, kind):
            raise TypeError(f"its hook gives {part!r}, which is no instance of {kind.__name__}")
        if missing := [name for name in required if not hasattr(part, name)]:
            raise TypeError(f"{type(part).__name__} does not set {' or '.join(missing)}")
    return [Offer[Any](part, plugin) for part in parts]


@cache
def registry() -> Registry:
    """Everything that is installed."""
    installed = Registry()
    for entry in sorted(metadata.entry_points(group="rearrange"), key=lambda entry: entry.name):
        installed.load(entry)
    return installed
