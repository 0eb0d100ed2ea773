"""Omni²: one transformer that generates and edits the six viewports of a panorama."""
