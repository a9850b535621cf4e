"""Votes to a summary."""
