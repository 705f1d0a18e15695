"""Traces and autocorrelations of the chains."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from rearrange.arrays import Floats
from rearrange.report.colours import GREY
from rearrange.report.labels import label
from rearrange.report.page import Plot
from rearrange.report.style import WIDTH, panel, text_width
from rearrange.results.outcome import Diagnostics

_MOST_TRACES, _MOST_CHAINS, _MOST_POINTS, _MOST_LAGS = 6, 4, 500, 30


def autocorrelations(traces: Floats, lags: int) -> Floats:
    """By lag and statistic, given the axes chain, draw and statistic. Each must vary.

    The mean is that of all chains, so chains that disagree show as a correlation that stays high.
    """
    centred = traces - traces.mean(axis=(0, 1))
    count = traces.shape[1]
    products = [(centred[:, lag:] * centred[:, : count - lag]).sum((0, 1)) for lag in range(lags)]
    correlations: Floats = np.array(products) / products[0]
    return correlations


def trace_plot(diagnostics: Diagnostics) -> Plot | None:
    """The trace statistics that mix most slowly. None if nothing varies."""
    traces = diagnostics.traces
    varying = np.flatnonzero((traces != traces[:1, :1]).any(axis=(0, 1)))
    if traces.shape[1] < 2 or not len(varying):
        return None
    correlations = autocorrelations(traces[..., varying], min(_MOST_LAGS, traces.shape[1] // 2) + 1)
    slowest: dict[str, int] = {}  # One of each kind, since the hashes of a kind are much alike.
    for column in np.argsort(-correlations[:6].sum(axis=0), kind="stable").tolist():
        name, is_hash, _ = diagnostics.features[varying[column]].rpartition(", hash ")
        slowest.setdefault(name if is_hash else diagnostics.features[varying[column]], column)
    shown = dict(list(slowest.items())[:_MOST_TRACES])
    names = [label(name, 30) for name in shown]
    figure = Figure((WIDTH, 0.85 * len(shown) + 1.0))
    left = panel(figure, text_width(names, 10) + 0.25, 0.6, 3.1, 0.35)
    right = panel(figure, WIDTH - 2.5, 0.6, 0.2, 0.35)
    for row, column in enumerate(shown.values()):
        series = traces[:_MOST_CHAINS, :_MOST_POINTS, varying[column]]
        scaled = 0.85 * (series - series.min()) / (np.ptp(series) or 1) - row
        for chain, trace in enumerate(scaled):
            left.plot(trace, color=colormaps["tab10"](chain), linewidth=0.7, alpha=0.8)
        lags = np.arange(len(correlations))
        right.vlines(lags, -row, 0.7 * correlations[:, column] - row, color=GREY, linewidth=2.5)
        right.axhline(-row, color=GREY, linewidth=0.6)
    rows, limits = -np.arange(len(names)), (0.7 - len(names), 0.9)
    left.set_yticks(rows + 0.42, names, size=10)
    left.set(title="Trace of each chain", xlabel="Draw", ylim=limits, xlim=(0, series.shape[1] - 1))
    right.set_yticks(np.append(rows, rows + 0.7), ["0"] * len(rows) + ["1"] * len(rows), size=9)
    right.set(title="Autocorrelation", xlabel="Lag in draws", ylim=limits)
    right.locator_params(axis="x", integer=True, nbins=4)
    caption = (
        "The statistics that mix most slowly, each scaled to its range. Beside lengths and "
        "rates, they are fingerprints: sums of a pseudo-random number for each choice made."
    )
    return Plot("chains", caption, figure)
