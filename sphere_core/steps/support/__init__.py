"""Find what holds the camera, and its shadow, in a view of the camera's own nadir."""
