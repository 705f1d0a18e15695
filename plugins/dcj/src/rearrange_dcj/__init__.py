"""The dcj plugin."""

REARRANGE_INTERFACE = 1
