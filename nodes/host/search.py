"""The words that a node answers to in the canvas's search."""


def aliases(words: str) -> list[str]:
    """Some words between commas, and those that every node of ours has."""
    return [*words.split(", "), "360", "panorama"]
