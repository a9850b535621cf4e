"""Text with its product names masked: the question that a judge answers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

_TAG = re.compile("<(current|other)_entity>")


class Entity(Enum):
    CURRENT = auto()
    ASKED = auto()
    """The rival that the question is about."""
    THIRD = auto()
    """Any other rival."""


@dataclass(frozen=True, slots=True)
class Question:
    """A `sentence` within `text`, which also holds its neighbours. `masks` are `(start, end, entity)`, in order.

    Where `whole` is set, the "sentence" is a whole review, or a window of a long one.
    """

    text: str
    sentence: tuple[int, int]
    masks: tuple[tuple[int, int, Entity], ...]
    whole: bool = False

    @classmethod
    def from_tags(cls, masked: str) -> "Question":
        """Read a sentence masked with `<current_entity>` and `<other_entity>`."""
        tags = _TAG.finditer(masked)
        masks = tuple((*tag.span(), Entity.CURRENT if tag[1] == "current" else Entity.ASKED) for tag in tags)
        return cls(masked, (0, len(masked)), masks)

    def pieces(self, start: int, end: int) -> Iterator[tuple[str, Entity | None]]:
        """That stretch of the text, cut into plain text and names."""
        for first, last, entity in self.masks:
            if start <= first and last <= end:
                yield self.text[start:first], None
                yield self.text[first:last], entity
                start = last
        yield self.text[start:end], None

    @property
    def asks_about_rival(self) -> bool:
        return any(entity is Entity.ASKED for _, _, entity in self.masks)

    def tagged(self) -> str:
        """The sentence alone, as `from_tags` reads it. Other rivals keep their names."""
        tags = {Entity.CURRENT: "<current_entity>", Entity.ASKED: "<other_entity>"}
        return "".join(tags.get(entity, piece) if entity else piece for piece, entity in self.pieces(*self.sentence))
