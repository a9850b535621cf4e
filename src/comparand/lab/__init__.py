"""Training and the papers' systems: the only code that needs torch."""
