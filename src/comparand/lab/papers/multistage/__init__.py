"""The baselines of the UniCOQE paper: find elements, pair them, then name the preference."""
