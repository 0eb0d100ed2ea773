"""Filters and colour transforms of plain tensors."""
