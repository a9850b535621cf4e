"""Training and the papers' systems: the only code that needs torch."""

import os

# For a model that has only .bin weights, transformers otherwise asks a web service to convert it.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
