"""Compiled code: the cache never outlives its source, and the compiler's settings take effect."""

import subprocess
import sys

import numpy as np
import pytest
from numba.core.errors import NumbaError

from rearrange.kernels import borrowing, kernel

FILES = {
    "constants.py": "import numpy\nSTEP = 1\nTABLE = numpy.array([10])\nDEEP = 100\nFAR = 1000\n",
    "inner.py": """
from constants import DEEP
from rearrange.kernels import kernel

@kernel
def deep():
    return DEEP
""",
    "outer.py": """
import constants
from constants import STEP, TABLE
from inner import deep
from rearrange.kernels import kernel

@kernel
def total():
    return STEP + TABLE[0] + deep() + constants.FAR
""",
}


def total_and_cache_hits(folder):
    script = "from outer import total; print(total(), sum(total.stats.cache_hits.values()))"
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder)
    return tuple(map(int, printed.split()))


def test_the_cache_serves_until_a_constant_in_another_file_changes(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    assert total_and_cache_hits(tmp_path) == (1111, 0)
    assert total_and_cache_hits(tmp_path) == (1111, 1)
    constants = tmp_path / "constants.py"
    constants.write_text(constants.read_text().replace("1", "2"))
    assert total_and_cache_hits(tmp_path) == (2222, 0)


@pytest.mark.parametrize("imports", ["from values import ONE", "import values"])
@pytest.mark.parametrize(
    "value",
    [
        "{}",
        "(0, ({},))",
        "__import__('numpy').array([{}])",
        "__import__('enum').IntEnum('Side', dict(CUT={}))",
        "__import__('collections').namedtuple('Pair', 'first x{}')",
        "lambda: {}",
    ],
)
def test_the_name_of_a_cache_follows_what_a_kernel_can_reach(tmp_path, monkeypatch, imports, value):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "user.py").write_text(
        f"{imports}\nfrom rearrange.kernels import *\n@kernel\ndef use(): ..."
    )
    names = []
    for number in (1, 1, 2):
        (tmp_path / "values.py").write_text(f"ONE = {value.format(number)}")
        names.append(__import__("user").use.__qualname__)
        del sys.modules["user"], sys.modules["values"]
    assert names[0] == names[1] != names[2]


def test_a_borrowing_kernel_is_compiled_without_reference_counting():
    def allocate(size):
        return np.zeros(size).sum()

    assert kernel(allocate)(3) == 0
    with pytest.raises(NumbaError, match="zeros"):
        borrowing(allocate)(3)
