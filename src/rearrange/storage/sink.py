"""A run folder as a sink of batches."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from rearrange.engine.driver import Attempt, Driver, Sink
from rearrange.engine.source import Digester
from rearrange.interfaces.draws import Draws
from rearrange.results.counts import UNFINISHED
from rearrange.results.outcome import Outcome
from rearrange.statistics.focus import Focus
from rearrange.storage.folder import Folder


class Recording(Sink):
    """Writes the batches that the folder lacks. It leaves the run marked as unfinished."""

    def __init__(
        self, folder: Folder, driver: Driver, inputs: Mapping[str, Any], focus: Focus
    ) -> None:
        self._folder, self._driver, self._inputs, self._focus = folder, driver, inputs, focus

    def begin(self, attempt: Attempt) -> None:
        folder, driver = self._folder, self._driver
        if not attempt.resumed:
            folder.begin(driver.problem, driver.request, attempt.outcome, self._inputs)
        folder.note_analysis(self._focus.options(), folder.analysis_files)
        self._source, self._stored, self._seen = attempt.source, sum(folder.store.sizes), 0

    def add(self, draws: Draws) -> None:
        if not self._seen:
            self._pack = self._folder.store.packer(draws)
        self.merge(self.digester()(draws, self._seen), len(draws))

    def digester(self) -> Digester:
        pack, stored = self._pack, self._stored
        return lambda draws, first: pack(draws) if first >= stored else None

    def merge(self, digest: Any, size: int) -> None:
        self._seen += size
        if digest is not None:
            self._folder.store.add(size, digest)
            if (checkpoint := self._source.checkpoint()) is not None:
                self._folder.store.keep_checkpoint(checkpoint)

    def end(self, outcome: Outcome) -> None:
        pending = (*outcome.shortfalls, UNFINISHED)
        self._folder.mark(evolve(outcome, finished=False, shortfalls=pending))
