"""The words that a node answers to in the canvas's search."""


def aliases(words: str) -> list[str]:
    """Some words between commas. A bare "360" ranks first, so only the main nodes give it."""
    return [*words.split(", "), "360 panorama"]
