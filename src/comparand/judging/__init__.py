"""Quintuples and verdicts to comparisons and votes; discovery of rivals."""
