"""The networks behind published FIDs and CLIP scores. Imports no torch, for the sake of --help."""

STANDARD_INCEPTION, STANDARD_CLIP = "inception-2015-12-05", "openai/clip-vit-base-patch32"
