"""Comparative opinion mining."""
