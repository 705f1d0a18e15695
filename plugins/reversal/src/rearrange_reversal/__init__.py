"""The reversal plugin."""

REARRANGE_INTERFACE = 1
