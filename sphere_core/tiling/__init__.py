"""Cut the sphere into ordinary views for any flat function, and merge what comes back."""
