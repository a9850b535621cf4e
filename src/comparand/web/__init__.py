"""The local app: an HTTP API over a folder of runs, and the pages that use it."""
