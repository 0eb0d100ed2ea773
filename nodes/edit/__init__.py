"""Edit a panorama with any model."""
