"""Find what knows most of a model's posterior."""

from rearrange.discovery.registry import registry
from rearrange.interfaces.model import Model
from rearrange.interfaces.posterior import PosteriorSampler


def posterior_sampler(model: Model) -> PosteriorSampler:
    """The model's own sampler of the posterior, or else the general one."""
    serving = registry().serving(model.name, "pairwise", "posterior")
    able = [each for each in serving if isinstance(each, PosteriorSampler)]
    return min(able, key=lambda each: each.models is None)
