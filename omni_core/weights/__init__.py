"""Checkpoints and LoRAs: their files, and the model that they make."""
