"""Find which way is up in a panorama, and how sure that is."""
