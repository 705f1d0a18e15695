"""One more block, the frame, closes a linear chromosome into a circle with the same distances."""

import numpy as np

from rearrange.plugin import START, TELOMERE, Ints


def closed(linear: Ints) -> Ints:
    """Rows of partners with a last block that leads from each one's end to its start."""
    tail, head = linear.shape[1], linear.shape[1] + 1
    circles = np.empty((len(linear), tail + 2), np.int32)
    circles[:, :tail] = np.where(linear >= 0, linear, np.where(linear == START, head, tail))
    circles[:, tail] = (linear == TELOMERE).argmax(axis=1)
    circles[:, head] = (linear == START).argmax(axis=1)
    return circles


def opened(partners: Ints, tail: int) -> Ints:
    """The partners with the ends of a linear chromosome in place of the block that closed it."""
    ends = partners.copy()
    ends[partners == tail], ends[partners == tail + 1] = TELOMERE, START
    return ends
