"""How a template ends: its previews, its file, and the terms in its note."""

from .downloads import DOWNLOADS, terms
from .graph import Graph, Node, Output

UNTRIED = "This graph has never run on the real weights. Tests run it on tiny random networks."


def with_terms(g: Graph) -> Graph:
    """End the note with the download's size, the licences, and what is untried."""
    values = (value for node in g.nodes for value in node.inputs.values())
    files = [value for value in values if isinstance(value, str) and value in DOWNLOADS]
    g.note += f"\n\n{terms(files)}\n\n{UNTRIED}"
    return g


def before_and_after(g: Graph, given: Node | Output, returned: Node | Output) -> None:
    """Show an editor's two pictures."""
    g.group("The model's pictures")
    g.show("What it was given", given)
    g.show("What it returned", returned)


def publish(g: Graph, name: str, result: Node, file: Node | None = None, **viewer: object) -> Graph:
    """End with a tagged file and, if there is anything to compare or aim, another viewer."""
    mask = viewer.pop("mask", None)
    g.group("Result")
    if viewer:
        g.ours(0, "Preview", panorama=result, **viewer)
    g.column()
    g.save(0, name, result, file, mask=mask)
    return with_terms(g)
