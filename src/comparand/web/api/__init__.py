"""The routes under /api. Their docstrings are the OpenAPI description."""
