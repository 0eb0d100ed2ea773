"""Cameras, views and projections."""
