"""A picture that says what it is: its projection, its encoding, its missing parts and its tags."""
