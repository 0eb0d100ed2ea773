"""Datasets on disk: list, build, review and read them."""
