"""Colour, and filters for pictures."""
