"""A summary to one HTML file."""
