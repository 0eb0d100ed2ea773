"""ASIG: diffusion on ten icosahedral patches, and a neural field that renders any camera.

Maps travel as (scenes * 10, C, size, size), with each scene's patches together and in order.
"""
