"""A resumable output folder, filled on this machine or on a Ray cluster."""
