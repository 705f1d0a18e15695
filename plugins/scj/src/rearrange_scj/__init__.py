"""The SCJ plugin."""

REARRANGE_INTERFACE = 1
