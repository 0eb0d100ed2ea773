"""The steps that the command and the nodes share. Each is fitted once, and applied many times."""
