"""Build datasets, and train."""
