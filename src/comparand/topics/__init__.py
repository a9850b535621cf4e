"""Topics: grouping the reasons of a run, and matching a reason to its topic."""
