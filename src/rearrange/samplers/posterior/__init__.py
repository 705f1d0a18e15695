"""The posterior target: its priors, and a sampler for any model."""
