"""Quintuples and verdicts to comparisons and votes."""
