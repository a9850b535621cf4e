"""The figures that open their quotes."""

from markupsafe import Markup

# A filter gives these by their place in `Links.names`, which keeps it short and free of anything to escape.
_NAMED = frozenset({"product", "source", "rival", "topic", "context", "version"})


class Links:
    """Makes a count into a button that carries the filter for its votes. `assets/filters.js` reads the filter."""

    def __init__(self) -> None:
        self._places: dict[str | None, int] = {}

    @property
    def names(self) -> list[str | None]:
        return list(self._places)

    def __call__(self, count: int, where: dict[str, object], **more: object) -> Markup:
        if not count:
            return Markup("<i>0</i>")
        return Markup('<button data-q="{}">{:,}</button>').format(self.filter(where | more), count)

    def filter(self, where: dict[str, object]) -> str:
        return " ".join(f"{key}={self._place(value) if key in _NAMED else value}" for key, value in where.items())

    def _place(self, name: object) -> int:
        return self._places.setdefault(None if name is None else str(name), len(self._places))
