"""The compositor, which carries an edit back to the full-size panorama."""
