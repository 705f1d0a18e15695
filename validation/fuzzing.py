"""Fuzz the parsers: `python validation/fuzzing.py [MINUTES [PARSER...]]`, ten minutes each."""

import logging
import sys
import time
import traceback
from itertools import count
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from mutations import PARSERS, try_parser


def fuzz(parser: str, minutes: float) -> bool:
    """Try a case for each seed in turn, until the time is up or one fails."""
    end = time.monotonic() + 60 * minutes
    for seed in count():
        if time.monotonic() > end:
            break
        try:
            try_parser(parser, Random(seed))
        except Exception:
            print(f"{parser}: fails with seed {seed}\n{traceback.format_exc()}", flush=True)
            return False
    print(f"{parser}: {seed:,} cases in {minutes:g} minutes, no failure", flush=True)
    return True


if __name__ == "__main__":
    logging.disable()
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    passed = [fuzz(parser, minutes) for parser in sys.argv[2:] or PARSERS]
    sys.exit(not all(passed))
