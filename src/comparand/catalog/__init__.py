"""Products, aliases and topics; finding and masking names."""
