"""Ordinary views of the sphere: where they look, and how what was done to them comes back."""
