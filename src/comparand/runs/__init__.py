"""A resumable output folder."""
