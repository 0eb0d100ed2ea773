"""Drawn supports on photographed and drawn floors, from which the support finder learns."""
