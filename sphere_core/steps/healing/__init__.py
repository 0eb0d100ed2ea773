"""Heal's parts: the fill that suits each view, and what is said about it."""
