"""Make panoramas with any model."""
