"""Plugins are found through entry points, and a bad one harms no other."""

import logging
import subprocess
import sys
from importlib import metadata

import pytest

import rearrange
from installing import describe
from rearrange.discovery.registry import Registry, registry
from rearrange.errors import InputError
from rearrange.interfaces.model import Model
from toy_models import Pancakes

HEAD = """
from rearrange.plugin import *
REARRANGE_INTERFACE = 1
class Still(Model):
    name = "still"
    def moves(self, genome): return []
class Idle(Sampler):
    name, problems, guarantee, models = "idle", ("pairwise",), "exact", ("still",)
    def prepare(self, problem, budget, rng): raise Declined("Idle.")
"""
MODEL = HEAD + "@hookimpl\ndef rearrange_models(): return [Still()]\n"
SAMPLER = HEAD + "@hookimpl\ndef rearrange_samplers(): return [Idle()]\n"


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    """Install each source as a package of its own, and load them all into a fresh registry."""
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def load(**sources):
        for name, source in sources.items():
            modules.append(f"plugin_{name}")
            (tmp_path / f"{modules[-1]}.py").write_text(source)
            describe(tmp_path, f"package-{name}", {name: modules[-1]})
        found = Registry()
        for package in sorted(metadata.distributions(path=[str(tmp_path)]), key=lambda d: d.name):
            found.load(*package.entry_points)
        return found

    yield load
    for module in modules:
        sys.modules.pop(module, None)


def test_a_plugin_is_listed_with_its_package_and_version(loaded):
    found = loaded(good=MODEL)
    assert [str(plugin) for plugin in found.plugins] == ["good (package-good 1.0)"]
    assert found.model("STILL").name == "still"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(4)", "SystemExit"),
        (MODEL.replace("INTERFACE = 1", "INTERFACE = 99"), "INTERFACE = 1, and it states 99"),
        (MODEL.replace("REARRANGE_INTERFACE = 1", ""), "states none"),
        (HEAD, "none of the hooks"),
        (MODEL.replace("@hookimpl", ""), "rearrange_models lacks the decorator"),
        (MODEL.replace("rearrange_models", "rearrange_modles"), "rearrange_modles"),
        (MODEL.replace("[Still()]", "[Still]"), "no instance of Model"),
        (MODEL.replace("[Still()]", "Still()"), "a list is needed"),
        (MODEL.replace("[Still()]", "1 / 0"), "ZeroDivisionError"),
        (MODEL.replace("def moves", "def move"), "abstract"),
        (MODEL.replace('name = "still"', ""), "`name`"),
        (SAMPLER.replace('("pairwise",)', '("pairs",)'), "`problems`"),
        (SAMPLER.replace('("pairwise",)', '"pairwise"'), "`problems`"),
        (SAMPLER.replace('("still",)', '"still"'), "`models`"),
        (SAMPLER.replace('"exact"', '"good"'), "`guarantee`"),
    ],
    ids=lambda value: value if len(value) < 50 else "plugin",
)
def test_a_broken_plugin_is_named_with_its_cause_while_others_work(loaded, caplog, source, cause):
    logger = logging.getLogger("rearrange")
    logger.addHandler(caplog.handler)
    try:
        found = loaded(broken=source, good=MODEL)
    finally:
        logger.removeHandler(caplog.handler)
    assert found.model("still").name == "still"
    assert cause in found.plugins[0].failure
    assert "package-broken" in caplog.text
    with pytest.raises(InputError, match="package-broken"):
        found.model("other")


def test_a_plugin_that_fails_half_way_offers_nothing(loaded):
    found = loaded(half=MODEL + "@hookimpl\ndef rearrange_samplers(): return [None]\n")
    assert found.models == []


def test_what_a_plugin_prints_while_loading_stays_off_standard_output(loaded, capsys):
    loaded(chatty=MODEL + "print('hello')")
    assert capsys.readouterr() == ("", "hello\n")


def pair_under(name):
    model = type("Named", (Pancakes,), {"name": name})()
    return rearrange.pose(rearrange.from_permutation([2, 1]), model)


def test_a_name_clash_names_both_packages_only_when_that_name_is_asked_for(loaded):
    found = loaded(
        one=MODEL, two=MODEL, other=MODEL.replace('"still"', '"calm"'), three=SAMPLER, four=SAMPLER
    )
    assert found.model("calm").name == "calm"
    with pytest.raises(InputError, match=r"package-one.*package-two"):
        found.model("still")
    with pytest.raises(InputError, match=r"package-four.*package-three"):
        found.sampler("idle", pair_under("still"))


def test_a_sampler_for_one_model_stands_in_for_the_general_one_of_its_name(loaded):
    found = loaded(general=SAMPLER.replace('("still",)', "None"), specific=SAMPLER)
    assert found.sampler("idle", pair_under("still")).models == ("still",)
    assert found.sampler("idle", pair_under("other")).models is None
    assert len(found.serving("still", "pairwise")) == 1


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean reversal"):
        registry().model("reversals")


def test_a_model_object_cannot_borrow_the_samplers_of_an_installed_model():
    class Namesake(Model):
        name = "dcj"

        def moves(self, genome):
            return []

    with pytest.raises(InputError, match="`name` of its own"):
        registry().model(Namesake())
    genuine = type(registry().model("dcj"))()
    assert registry().model(genuine) is genuine


def test_listing_plugins_loads_no_compiled_code():
    script = """
import sys
from rearrange.discovery.registry import registry
assert not any(plugin.failure for plugin in registry().plugins)
print(*sorted(offer.part.name for offer in registry().models))
print(*{"numba", "llvmlite", "scipy", "networkx"} & set(sys.modules))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    models, heavy = run.stdout.split("\n")[:2]
    assert {"dcj", "reversal", "scj"} <= set(models.split())
    assert heavy == ""
