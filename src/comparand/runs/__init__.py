"""A resumable output folder, filled on this machine or on a Ray cluster."""

import os

# Recent ONNX Runtime builds report to their maker from the moment they are imported, unless this is set first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
