"""A graph as the workflow that the canvas opens: nodes, links, groups and subgraphs."""

import uuid
from typing import Any

from .downloads import DOWNLOADS, download
from .export import Schemas, input_specs, links_into, output_types, widget_values
from .graph import Graph, Group, Node
from .layout import Shown, lay_out_row, lay_out_screen, node_size, note_size

Fields = dict[str, Any]
INPUTS, OUTPUTS = -10, -20  # the numbers of a subgraph's own ends
BYPASSED = 4  # a node's mode
LINK_FIELDS = ("id", "origin_id", "origin_slot", "target_id", "target_slot", "type")


def to_workflow(graph: Graph, schemas: Schemas) -> Fields:
    """What the canvas opens."""
    nodes = {node: _canvas_node(node, schemas) for node in graph.nodes}
    last, wiring = graph.nodes[-1].number, Wiring()
    folded = [group for group in graph.groups if group.folded]
    subgraphs = {group: Subgraph(group, last + 2 + k, wiring) for k, group in enumerate(folded)}
    homes = {node: subgraphs.get(group) for group in graph.groups for node in group.nodes}
    links: list[Fields] = []
    for node, fields in nodes.items():
        for name, source, slot in links_into(node, schemas):
            start, end, home = (nodes[source], slot), (fields, _slot(fields, name)), homes[node]
            if home is homes[source]:
                wiring.connect(home.links if home else links, start, end)
                continue
            start = homes[source].output(start) if homes[source] else start
            home.input(start, end, links) if home else wiring.connect(links, start, end)
    shown, inner = list[Shown](), []
    for group in graph.groups:
        columns = [[nodes[node] for node in column] for column in group.columns if column]
        if group.folded:
            inner.append(subgraphs[group].definition(columns, nodes, schemas))
            columns = [[subgraphs[group].node]]
        if group.adjoins:
            shown[-1].columns.extend(columns)
        else:
            shown.append(Shown(group.title, columns))
    note = {
        "id": last + 1,
        "type": "MarkdownNote",
        "title": "About",
        "size": note_size(graph.note),
        "properties": {},
        "widgets_values": [graph.note.replace("`", "*")],  # code is hard to read in Nodes 2.0
        "color": "#432",
        "bgcolor": "#653",
    }
    groups = lay_out_screen(note, shown)
    visible = [fields for _, columns in shown for column in columns for fields in column]
    counts = {"lastNodeId": last + 1 + len(folded), "lastLinkId": wiring.count}
    state = {"state": {"lastGroupId": len(groups), "lastRerouteId": 0, **counts}}
    return {
        "last_node_id": counts["lastNodeId"],
        "last_link_id": wiring.count,
        "nodes": _ordered([*visible, note]),
        "links": [[link[key] for key in LINK_FIELDS] for link in links],
        "groups": groups,
        **({"definitions": {"subgraphs": [each | state for each in inner]}} if inner else {}),
        "extra": {"omnipano": {"fit": True}},
        "version": 0.4,
    }


class Wiring:
    """Numbers the links of a workflow and its subgraphs."""

    count = 0

    def connect(self, links: list[Fields], start: tuple, end: tuple) -> None:
        """Each end is a node's fields and a slot."""
        (source, slot), (target, index) = start, end
        self.count += 1
        output = source["outputs"][slot]
        values = self.count, source["id"], slot, target["id"], index, output["type"]
        links.append(dict(zip(LINK_FIELDS, values, strict=True)))
        output["links"].append(self.count)
        target["inputs"][index]["link"] = self.count


class Subgraph:
    """A folded group: the `node` that stands for it, and what lies inside."""

    def __init__(self, group: Group, number: int, wiring: Wiring) -> None:
        self.group, self.wiring, self.links = group, wiring, []
        self.node = {"id": number, "type": _uuid(group.title), "inputs": [], "outputs": []}
        self._entries, self._exits = {"id": INPUTS, "outputs": []}, {"id": OUTPUTS, "inputs": []}
        self._slots: dict[tuple[int, int], int] = {}

    def input(self, start: tuple, end: tuple, outer: list[Fields]) -> None:
        """Lead an outer output to an inner input."""
        if (key := (start[0]["id"], start[1])) not in self._slots:
            output = start[0]["outputs"][start[1]]
            self._slots[key] = self._add_input(output["name"], output["type"])
            self.wiring.connect(outer, start, (self.node, self._slots[key]))
        self.wiring.connect(self.links, (self._entries, self._slots[key]), end)

    def output(self, start: tuple) -> tuple:
        """The outer end of an inner output."""
        if (key := (start[0]["id"], start[1])) not in self._slots:
            output, self._slots[key] = start[0]["outputs"][start[1]], len(self.node["outputs"])
            port = {"name": _unused(output["name"], self.node["outputs"]), "type": output["type"]}
            self.node["outputs"].append({**port, "links": []})
            self._exits["inputs"].append(dict(port))
            self.wiring.connect(self.links, start, (self._exits, self._slots[key]))
        return self.node, self._slots[key]

    def definition(
        self, columns: list[list[Fields]], nodes: dict[Node, Fields], schemas: Schemas
    ) -> Fields:
        """Call it once every link is made."""
        sockets = max(len(self.node["inputs"]), len(self.node["outputs"]))
        proxies = []
        text_boxes = sum(port["type"] == "STRING" for port in self.node["inputs"])  # wired ones
        for label, (node, widget) in self.group.exposed.items():
            end = nodes[node], _slot(nodes[node], widget)
            kind = nodes[node]["inputs"][end[1]]["type"]
            slot = self._add_input(label, kind, widget={"name": label})
            self.wiring.connect(self.links, (self._entries, slot), end)
            proxies.append([str(node.number), widget])
            text_boxes += widget in _text_boxes(node, schemas)
        size = node_size("subgraph", sockets, len(proxies), text_boxes)
        self.node |= {"size": size, "properties": {"proxyWidgets": proxies}}
        self.node["widgets_values"] = []
        left, top, width, _ = lay_out_row(columns, 0, 0)

        def ports(ends: list[Fields], side: str) -> list[Fields]:
            return [
                {
                    "id": _uuid(f"{self.group.title} {side} {end['name']}"),
                    **{key: end[key] for key in ("name", "type")},
                    "linkIds": end.get("links") or [end["link"]],
                }
                for end in ends
            ]

        return {
            **{"id": self.node["type"], "version": 1, "revision": 0, "name": self.group.title},
            "inputNode": {"id": INPUTS, "bounding": [left - 200, top + 80, 140, 200]},
            "outputNode": {"id": OUTPUTS, "bounding": [left + width + 60, top + 80, 140, 100]},
            "inputs": ports(self._entries["outputs"], "in"),
            "outputs": ports(self._exits["inputs"], "out"),
            "nodes": _ordered([fields for column in columns for fields in column]),
            **{"links": self.links, "widgets": [], "groups": [], "config": {}, "extra": {}},
        }

    def _add_input(self, name: str, kind: str, **more: Any) -> int:
        port = {"name": _unused(name, self.node["inputs"]), "type": kind}
        self.node["inputs"].append({**port, **more, "link": None})
        self._entries["outputs"].append({**port, "links": []})
        return len(self.node["inputs"]) - 1


def _uuid(name: str) -> str:
    """The same at every build, in the form of a random one, which the canvas requires."""
    return str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_URL, name).bytes, version=4))


def _unused(name: str, ports: list[Fields]) -> str:
    return _unused(f"{name}_", ports) if any(port["name"] == name for port in ports) else name


def _slot(fields: Fields, name: str) -> int:
    return [each["name"] for each in fields["inputs"]].index(name)


def _ordered(nodes: list[Fields]) -> list[Fields]:
    listed = sorted(nodes, key=lambda fields: fields["id"])
    return [
        {**fields, "flags": {}, "order": k, "mode": fields.get("mode", 0)}
        for k, fields in enumerate(listed)
    ]


def _text_boxes(node: Node, schemas: Schemas) -> list[str]:
    """The names of its text boxes."""
    return [name for name, _, options in input_specs(node, schemas) if options.get("multiline")]


def _canvas_node(node: Node, schemas: Schemas) -> dict[str, Any]:
    schema, specs, values = (
        schemas[node.kind],
        list(input_specs(node, schemas)),
        widget_values(node, schemas),
    )
    sockets = [{"name": n, "type": kind, "link": None} for n, kind, _ in specs if n not in values]
    widgets, stored, folded = [], [], 0
    for name, kind, options in (spec for spec in specs if spec[0] in values):
        widgets.append({"name": name, "type": kind, "widget": {"name": name}, "link": None})
        stored.append(values[name])
        stored += [node.after_run] if options.get("control_after_generate") else []
        folded += bool(options.get("advanced")) and node.kind.startswith("OmniPano")
    outputs = zip(schema["output_name"], output_types(node, schemas), strict=True)
    slots, rows = max(len(sockets), len(schema["output"])), len(stored) - folded + bool(folded)
    models = [download(value) for value in stored if value in DOWNLOADS]
    return {
        "id": node.number,
        "type": node.kind,
        **({"title": node.title} if node.title else {}),
        "size": node_size(node.kind, slots, rows, len(_text_boxes(node, schemas))),
        "inputs": sockets + widgets,
        "outputs": [{"name": name, "type": kind, "links": []} for name, kind in outputs],
        **({"mode": BYPASSED} if node.bypassed else {}),
        "properties": {"Node name for S&R": node.kind, **({"models": models} if models else {})},
        "widgets_values": stored,
    }
