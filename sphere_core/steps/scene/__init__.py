"""A layered scene from a panorama and its depth, and what can be drawn from it.

Depth is held as inverse distance, in 1/m, since parallax is proportional to that and the sky is 0.
"""
