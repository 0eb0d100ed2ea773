"""A graph of nodes in groups and columns. Programs address a template's nodes by their numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

TEMPLATES: dict[str, Callable[[], "Graph"]] = {}


class Output(NamedTuple):
    """A node's output by its name or, with none, the first that has the input's type."""

    node: "Node"
    name: str | None = None


@dataclass(eq=False)
class Node:
    """Inputs that aren't given keep their defaults. `node["mask"]` is one of its outputs."""

    number: int
    kind: str
    title: str | None
    inputs: dict[str, Any]
    after_run: str = "fixed"  # or "increment" or "randomize": what its seed or counter does
    bypassed: bool = False  # until the user turns it on, its first input passes through

    def __getitem__(self, name: str) -> Output:
        return Output(self, name)


@dataclass(eq=False)
class Group:
    """Columns of nodes. A `folded` group is a subgraph, which shows its `exposed` widgets.

    If that `adjoins`, it stands inside the last group's frame.
    """

    title: str
    folded: bool = False
    adjoins: bool = False
    columns: list[list[Node]] = field(default_factory=lambda: [[]])
    exposed: dict[str, tuple[Node, str]] = field(default_factory=dict)  # by label

    @property
    def nodes(self) -> list[Node]:
        return [node for column in self.columns for node in column]


@dataclass
class Graph:
    """`note` is Markdown. Nodes that ask for no number get one above `reserved`."""

    note: str
    reserved: int = 0
    groups: list[Group] = field(default_factory=list)

    def group(self, title: str) -> None:
        """Start a group, to the right of the last."""
        self.groups.append(Group(title))

    def subgraph(self, title: str, adjoins: bool = False) -> None:
        """Start a group that the user sees as one node."""
        self.groups.append(Group(title, folded=True, adjoins=adjoins))

    def expose(self, node: Node, widget: str, label: str | None = None) -> Node:
        """Show a node's widget on this group, if it is a subgraph."""
        self.groups[-1].exposed[label or widget] = node, widget
        return node

    def column(self) -> None:
        """Start another column in this group."""
        if self.groups[-1].columns[-1]:
            self.groups[-1].columns.append([])

    def stock(self, number: int, kind: str, title: str | None = None, /, **inputs: Any) -> Node:
        """Add one of ComfyUI's nodes, below the last. For 0, it gets the next number."""
        number = number or 1 + max([self.reserved, *(node.number for node in self.nodes)])
        linked = {k: Output(v) if isinstance(v, Node) else v for k, v in inputs.items()}
        node = Node(number, kind, title, {k: v for k, v in linked.items() if v is not None})
        self.groups[-1].columns[-1].append(node)
        return node

    def ours(self, number: int, name: str, title: str | None = None, /, **inputs: Any) -> Node:
        """Add one of the pack's."""
        return self.stock(number, f"OmniPano{name}", title, **inputs)

    def load(self, number: int, example: str, title: str | None = None) -> Node:
        """Add Load Panorama, on a bundled example."""
        return self.ours(number, "Load", title, image=f"example: {example}")

    def text(self, number: int, title: str, clip: Node, text: str) -> Node:
        """Add a prompt."""
        return self.stock(number, "CLIPTextEncode", title, text=text, clip=clip)

    def show(self, title: str, images: Node | Output) -> Node:
        """Add a preview of flat pictures."""
        return self.stock(0, "PreviewImage", title, images=images)

    def save(
        self, number: int, name: str, panorama: Node, info: Node | None = None, **inputs: Any
    ) -> Node:
        """Add Save Panorama. With the `info` of a file, the result is named after that."""
        prefix = f"omnipano/%name%_{name}" if info else f"omnipano/{name}"
        return self.ours(
            number, "Save", panorama=panorama, info=info, filename_prefix=prefix, **inputs
        )

    @property
    def nodes(self) -> list[Node]:
        every = (node for group in self.groups for node in group.nodes)
        return sorted(every, key=lambda node: node.number)


def template(function: Callable[[], Graph]) -> Callable[[], Graph]:
    """Register a template."""
    TEMPLATES[function.__name__] = function
    return function
