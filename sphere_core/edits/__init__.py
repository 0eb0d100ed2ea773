"""Edits of a full-size panorama: from a smaller one, from a flat view, or painted."""
