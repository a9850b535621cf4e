"""The store: a run's tables as Parquet parts, and the one view that every figure reads."""
