"""What a system must offer to be scored by `evaluate` and used by `analyze`."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from comparand.records import Judgement, Quintuple


@runtime_checkable
class Extractor(Protocol):
    def extract(self, sentences: Sequence[str]) -> list[list[Quintuple]]:
        """The quintuples of each sentence."""


@runtime_checkable
class Judge(Protocol):
    def prefer(self, sentences: Sequence[str]) -> list[Judgement]:
        """Who wins in each sentence, masked with `<current_entity>` and `<other_entity>`."""
