"""Read what earlier format versions stored as the current one. Nothing on disk is changed.

Version 1 has a row of operations for each draw, which `Draws` takes as well as the flat form.
"""

from typing import Any

FORMAT = 2


def migrated_run(record: dict[str, Any]) -> dict[str, Any]:
    """The content of `run.json`. Its `format_version` stays that of the folder's other files."""
    if record["format_version"] == 1:
        # Version 1 drew other batches from the same seed, so `--resume` has to start again.
        return record | {"restarts": 0, "repeatable": record["finished"]}
    return record


def migrated_problem(fields: dict[str, Any], version: int) -> dict[str, Any]:
    """The content of `problem.json`."""
    if version == 1:
        unknown = dict.fromkeys(["branch_lengths", "markers", "fragmented"])
        return fields | unknown | {"target": {"name": "parsimony"}}
    return fields
