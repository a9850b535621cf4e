"""Sentences and their language."""
