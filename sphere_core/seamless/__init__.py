"""Panoramas from flat models, with no training."""
