"""`comparand serve`: the local app, over a folder of runs."""

from pathlib import Path
from typing import Annotated

import typer

from comparand.cli.terminal import messages, safe


def serve(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Holds a folder for each run. It is made if need be.")
    ] = Path(),
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="Default: 8737, or a free port if that is taken.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the app in your browser: drop a file, confirm the rivals, read and correct the report."""
    import threading
    import webbrowser

    from comparand.web.server import Server

    server = Server(folder, port)
    messages.print(safe(f"The runs are in {folder.resolve()}. Open this address, and end with Ctrl-C:"))
    typer.echo(server.address)
    if not no_browser:
        # A browser in the terminal does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
    server.run()
