"""What a caller can say about a file when its content does not."""

from dataclasses import dataclass, fields

from comparand.errors import InputError


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """Overrides for what is otherwise worked out from the file. Each field is the command-line flag of its name.

    A column is named by its header or its 1-based number, and "none" turns it off.
    """

    encoding: str | None = None
    delimiter: str | None = None
    """One character, or comma, semicolon, tab or pipe; "none" reads one review a line."""
    header: bool | None = None
    """Whether the table has a row of column names: `--header` or `--no-header`."""
    sheet: str | None = None
    """A workbook's sheet, by name or 1-based number."""
    day_first: bool | None = None
    """How to read 03/04/2024: `--day-first` or `--month-first`."""
    text_column: str | None = None
    title_column: str | None = None
    pros_column: str | None = None
    cons_column: str | None = None
    product_column: str | None = None
    date_column: str | None = None
    rating_column: str | None = None
    id_column: str | None = None
    version_column: str | None = None

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            is_switch = option.name in ("header", "day_first")
            may_be_a_number = option.name.endswith(("_column", "sheet")) and type(value) is int
            if not (value is None or may_be_a_number or isinstance(value, bool if is_switch else str)):
                raise InputError(
                    f"{option.name} is {value!r}. Expected {'True or False' if is_switch else 'a string'}."
                )

    def columns(self) -> dict[str, str]:
        """The columns that were named, by role."""
        given = {field.name: getattr(self, field.name) for field in fields(self) if field.name.endswith("_column")}
        return {name.removesuffix("_column"): str(column) for name, column in given.items() if column is not None}
