"""Reading and writing pictures and weights."""
