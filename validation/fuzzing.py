"""Fuzz the parsers: `python validation/fuzzing.py [MINUTES [PARSER...]]`, ten minutes each."""

import logging
import sys
import time
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from mutations import PARSERS, try_parser

CASES = 500


def fuzz(parser: str, round_number: int) -> None:
    @seed(round_number)
    @settings(
        max_examples=CASES, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.data())
    def attempt(data: st.DataObject) -> None:
        try_parser(parser, data.draw)

    attempt()


if __name__ == "__main__":
    logging.disable()
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    for name in sys.argv[2:] or PARSERS:
        end = time.process_time() + 60 * minutes
        for rounds in count(1):
            fuzz(name, rounds)
            if time.process_time() > end:
                break
        print(
            f"{name}: {rounds * CASES:,} cases in {minutes:g} processor minutes, no failure",
            flush=True,
        )
