"""The errors that comparand raises on purpose."""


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
