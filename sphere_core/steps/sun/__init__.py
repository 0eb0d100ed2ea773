"""Find the sun of a clipped panorama, estimate its strength, and draw its disc."""
