"""How the Omni² starter is made and scored."""
