"""ASIG's two training stages."""
