"""The Omni² nodes."""
