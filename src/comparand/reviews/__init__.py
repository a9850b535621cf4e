"""Users' files to reviews."""
