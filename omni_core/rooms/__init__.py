"""Furnished rooms drawn from seeds, their renderer, and exact training pairs of them."""
