"""Find how a camera turned from its pictures, and choose a steady view in each frame."""
