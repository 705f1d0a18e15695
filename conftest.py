from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real genomes and reference values beside the checkout."""
    folder = Path(__file__).resolve().parents[1] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real genomes are not here")
    return folder
