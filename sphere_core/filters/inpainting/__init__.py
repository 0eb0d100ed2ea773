"""Fill the holes of flat pictures with no model: smoothly, as a sky, or from patches."""
