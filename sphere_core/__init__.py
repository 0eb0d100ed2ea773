"""Geometry, files, metrics and training that every panorama model shares."""
