"""The errors that comparand raises on purpose."""


class ComparandError(Exception):
    """A failure with a message fit for the user. The command line exits 1."""


class InputError(ComparandError, ValueError):
    """A wrong call or an unusable file. The command line exits 2."""
