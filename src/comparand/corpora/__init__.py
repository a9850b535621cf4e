"""Labelled data sets: downloading and reading them."""
