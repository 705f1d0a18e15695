"""Methods that work for any model. They are offered through the same hooks as a plugin's."""

from collections.abc import Iterator

from rearrange.discovery.hooks import hookimpl
from rearrange.interfaces.sampler import Sampler
from rearrange.interfaces.statistic import Statistic

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_samplers() -> Iterator[Sampler]:
    """The general samplers."""
    from rearrange.samplers.exhaustive import Search
    from rearrange.samplers.particles.general import GeneralParticles
    from rearrange.samplers.posterior.sampler import Matrix
    from rearrange.samplers.window import GeneralWindow

    yield Search()
    yield Matrix()
    yield GeneralWindow()
    yield GeneralParticles()


@hookimpl
def rearrange_statistics() -> Iterator[Statistic]:
    """The statistics that make sense under any model."""
    from rearrange.statistics.bundled import bundled_statistics

    return bundled_statistics()
