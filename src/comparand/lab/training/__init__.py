"""Our network, the training loop and export. Needs the `train` extra."""
