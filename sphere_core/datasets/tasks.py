"""The nine tasks of a dataset's records."""

TASKS = ("text", "inpaint", "outpaint", "depth", "semantic", "remove", "add", "light", "decorate")
