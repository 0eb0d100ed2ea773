"""A graph as the workflow that the canvas opens: nodes, links, groups and subgraphs."""

import math
import re
import uuid
from typing import Any

from .downloads import DOWNLOADS, download
from .export import Schemas, input_specs, links_into, widget_values
from .graph import Graph, Group, Node

Fields = dict[str, Any]
INPUTS, OUTPUTS = -10, -20  # the numbers of a subgraph's own ends
LINK_FIELDS = ("id", "origin_id", "origin_slot", "target_id", "target_slot", "type")
# In the canvas's pixels.
TITLE, SLOT, WIDGET, TEXT_BOX, GAP, BORDER, NOTE_WIDTH = 30, 20, 24, 90, 24, 15, 330
ROW = 26  # of a widget: Nodes 2.0 draws them taller
SCREEN, LEAST_SCALE = (1480, 790), 0.62  # of 1600x950, and the zoom below which no text is drawn
# By pattern, a node's width, and the height of what it shows besides its inputs.
SHAPES = {
    "OmniPanoPreview": (480, 370),
    "OmniPanoLoad": (380, 330),
    "OmniPanoSave": (400, 400),
    "OmniPanoMeasure|PreviewImage|SaveWEBM": (340, 240),
    "OmniPanoLoadFolder": (320, 160),
    "OmniPano(Level|ExpandHDR|SplitViews|Heal|ToneMap)": (320, 100),
    "OmniPanoReviewDataset": (480, 520),
    r"OmniPano\w+Trainer": (400, 455),
    r"OmniPanoDataset\w+": (400, 250),
    "OmniPanoOmniSampler": (400, 210),
    "OmniPanoWrapModel|OmniPanoAddPair": (320, 80),
    "OmniPanoRepaint|OmniPanoCamera|OmniPanoInsertView|OmniPanoFindView": (320, 70),
    "OmniPanoReproject|OmniPanoOmniLoader|VAELoader": (340, 26),
    "PreviewAny": (300, 100),
    r"\w+Loader\w*|CLIPTextEncode": (340, 0),
    ".*": (300, 0),
}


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
    shown, inner = [], []
    for group in graph.groups:
        columns = [[nodes[node] for node in column] for column in group.columns if column]
        if group.folded:
            inner.append(subgraphs[group].definition(columns, nodes))
        shown.append((group.title, [[subgraphs[group].node]] if group.folded else columns))
    groups = _lay_out(shown)
    while _fitting_scale(groups) < LEAST_SCALE and _stack_columns(shown):
        groups = _lay_out(shown)
    note = {
        "id": last + 1,
        "type": "MarkdownNote",
        "title": "About",
        "pos": [40, 90],
        "size": [NOTE_WIDTH, 130 + len(graph.note) // 2],
        "properties": {},
        "widgets_values": [graph.note.replace("`", "*")],  # code is hard to read in Nodes 2.0
        "color": "#432",
        "bgcolor": "#653",
    }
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
        "extra": {
            "ds": {"scale": round(max(LEAST_SCALE, _fitting_scale(groups)), 2), "offset": [80, 110]}
        },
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

    def definition(self, columns: list[list[Fields]], nodes: dict[Node, Fields]) -> Fields:
        """Call it once every link is made."""
        height, proxies = SLOT * max(map(len, (self.node["inputs"], self.node["outputs"]))), []
        for label, (node, widget) in self.group.exposed.items():
            end = nodes[node], _slot(nodes[node], widget)
            kind = nodes[node]["inputs"][end[1]]["type"]
            slot = self._add_input(label, kind, widget={"name": label})
            self.wiring.connect(self.links, (self._entries, slot), end)
            proxies.append([str(node.number), widget])
            height += TEXT_BOX + WIDGET if kind == "STRING" else 2 * WIDGET
        self.node |= {"size": [400, 66 + height], "properties": {"proxyWidgets": proxies}}
        self.node["widgets_values"] = []
        (box,) = _lay_out([("", columns)])
        left, top, width, _ = box["bounding"]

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
    return [{**fields, "flags": {}, "order": k, "mode": 0} for k, fields in enumerate(listed)]


def _canvas_node(node: Node, schemas: Schemas) -> dict[str, Any]:
    schema, specs, values = (
        schemas[node.kind],
        list(input_specs(node, schemas)),
        widget_values(node, schemas),
    )
    sockets = [{"name": n, "type": kind, "link": None} for n, kind, _ in specs if n not in values]
    widgets, stored, text_boxes, folded = [], [], 0, 0
    for name, kind, options in (spec for spec in specs if spec[0] in values):
        widgets.append({"name": name, "type": kind, "widget": {"name": name}, "link": None})
        stored.append(values[name])
        stored += (
            ["increment" if node.counts else "fixed"]
            if options.get("control_after_generate")
            else []
        )
        text_boxes += bool(options.get("multiline"))
        folded += bool(options.get("advanced")) and node.kind.startswith("OmniPano")
    outputs = zip(schema["output_name"], schema["output"], strict=True)
    width, shown = next(shape for kinds, shape in SHAPES.items() if re.fullmatch(kinds, node.kind))
    rows = SLOT * max(len(sockets), len(schema["output"])) + ROW * (
        len(stored) - folded + bool(folded)
    )
    models = [download(value) for value in stored if value in DOWNLOADS]
    return {
        "id": node.number,
        "type": node.kind,
        **({"title": node.title} if node.title else {}),
        "size": [width, 40 + rows + TEXT_BOX * text_boxes + shown],
        "inputs": sockets + widgets,
        "outputs": [{"name": name, "type": kind, "links": []} for name, kind in outputs],
        "properties": {"Node name for S&R": node.kind, **({"models": models} if models else {})},
        "widgets_values": stored,
    }


def _lay_out(shown: list[tuple[str, list[list[Fields]]]]) -> list[Fields]:
    """Give each node of some titled columns its place, and return the groups around them."""
    groups, left, top = [], 70 + NOTE_WIDTH, 50
    for number, (title, columns) in enumerate(shown, 1):
        x, bottom = left + BORDER, 0
        for column in columns:
            y = top + 50 + TITLE
            for fields in column:
                fields["pos"] = [x, y]
                y += fields["size"][1] + TITLE + GAP
            x += max(fields["size"][0] for fields in column) + GAP
            bottom = max(bottom, y - TITLE - GAP + BORDER)
        bounding = [left, top, x - GAP + BORDER - left, bottom - top]
        groups.append({"id": number, "title": title, "bounding": bounding, "color": "#3f789e"})
        left += bounding[2] + 20
    return groups


def _fitting_scale(groups: list[Fields]) -> float:
    """The zoom at which all groups are on the screen."""
    ends = (max(g["bounding"][k] + g["bounding"][k + 2] for g in groups) for k in (0, 1))
    return min(0.9, *(room / end for room, end in zip(SCREEN, ends, strict=True)))


def _stack_columns(shown: list[tuple[str, list[list[Fields]]]]) -> bool:
    """Put the two shortest neighbouring columns of any group one above the other, if they fit."""
    pairs = [
        (sum(fields["size"][1] + TITLE + GAP for fields in columns[k] + columns[k + 1]), k, columns)
        for _, columns in shown
        for k in range(len(columns) - 1)
    ]
    height, k, columns = min(pairs, key=lambda pair: pair[0], default=(math.inf, 0, []))
    if fits := height + 100 < SCREEN[1] / LEAST_SCALE:
        columns[k] += columns.pop(k + 1)
    return fits
