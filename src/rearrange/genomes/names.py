"""Match the names that users write to the names that are known."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rearrange.errors import InputError, suggestion


def listed_names(given: str | Iterable[str]) -> list[str]:
    """The names in a list, or in a text with commas between them."""
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return list(given)


class Names:
    """Finds a name as users write it: exactly, or else the only one that differs just in spaces
    for underscores, letter case or a FASTA suffix."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = dict.fromkeys(known)
        self._loose: dict[str, list[str]] = defaultdict(list)
        for name in self._known:
            self._loose[self._key(name)].append(name)

    @staticmethod
    def _key(name: str) -> str:
        return re.sub(r"\.(fa|fna|fas|fasta)(\.gz)?$", "", name.casefold()).replace(" ", "_")

    def get(self, name: str) -> str | None:
        """The known name that is meant, if there is one."""
        if name in self._known:
            return name
        found = self._loose.get(self._key(name), [])
        if len(found) > 1:
            raise InputError(f"'{name}' could mean {' or '.join(map(repr, found))}.")
        return found[0] if found else None

    def find(self, name: str, complaint: str) -> str:
        """The known name that is meant. Otherwise complain, and suggest near names."""
        if (found := self.get(name)) is None:
            raise InputError(f"{complaint} {suggestion(name, self._known)}")
        return found
