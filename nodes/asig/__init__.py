"""The ASIG nodes."""
