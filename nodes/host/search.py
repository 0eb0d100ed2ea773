"""The words that a node answers to in the canvas's search."""


def aliases(words: str) -> list[str]:
    """Some words between commas. Only the main nodes add "360", so that they fit one screen."""
    return [*words.split(", "), "panorama"]
