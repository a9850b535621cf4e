"""The errors that comparand raises on purpose."""

from collections.abc import Callable, Sequence
from os import PathLike


class ComparandError(Exception):
    """A failure with a message fit for the user. The command line exits 1."""


class InputError(ComparandError, ValueError):
    """A wrong call or an unusable file. The command line exits 2.

    Attributes:
        option: The keyword that would help, such as "text_column". The message does not name it, so that the command
            line can show its flag and the app its control.
    """

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option
        if option:
            self.add_note(f"See the keyword {option}.")


class DamagedError(ComparandError):
    """A file of a run's private state is missing, or is not what comparand wrote."""

    def __str__(self) -> str:
        return f"{super().__str__()} Analyse the input again, overwriting the run."


class ConflictError(InputError):
    """The output folder holds a run that another call made. `differences` names the settings that differ."""

    def __init__(self, folder: PathLike[str], differences: Sequence[str], *, finished: bool) -> None:
        self.folder, self.differences, self.finished = folder, differences, finished
        choices = "Add to it, overwrite it" if finished else "Overwrite it"
        super().__init__(f"{self.statement(str)} {choices}, or choose another folder.", option="overwrite")

    def statement(self, word: Callable[[str], str]) -> str:
        """What differs, with each setting as `word` gives it."""
        words = {"files": "the list of files", "contents": "the content of the input"}
        named = " and ".join(words.get(setting) or word(setting) for setting in self.differences)
        return f"{self.folder} holds {'a' if self.finished else 'an unfinished'} run that differs in {named}."
