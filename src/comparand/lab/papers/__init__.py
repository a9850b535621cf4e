"""The systems of the UniCOQE and Pixie papers, and their baselines."""
