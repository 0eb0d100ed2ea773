"""How the starter weights are made and scored."""
