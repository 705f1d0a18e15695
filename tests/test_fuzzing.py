import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mutations import PARSERS, try_parser


@pytest.mark.parametrize("parser", PARSERS)
@settings(
    max_examples=120, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(rng=st.randoms())
def test_a_parser_reads_correctly_or_names_the_line_and_the_cause(parser, rng):
    try_parser(parser, rng)
