"""A graph as a prompt, and as a workflow with its layout. Schemas are those of /object_info."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .downloads import DOWNLOADS, download
from .graph import Graph, Node, Output

Schemas = dict[str, Any]
WIDGET_TYPES = ("INT", "FLOAT", "STRING", "BOOLEAN", "COMBO")
# In the canvas's pixels.
TITLE, SLOT, WIDGET, TEXT_BOX, GAP, BORDER, NOTE_WIDTH = 30, 20, 24, 90, 24, 15, 330
# By pattern, a node's width, and the height of what it shows besides its inputs.
SHAPES = {
    "OmniPanoPreview": (480, 330),
    "OmniPanoLoad": (310, 260),
    "OmniPanoSave|OmniPanoMeasure|PreviewImage": (340, 240),
    "OmniPanoReviewDataset": (480, 520),
    r"OmniPano\w+Trainer": (400, 430),
    r"OmniPanoDataset\w+": (400, 160),
    "OmniPanoOmniSampler": (400, 210),
    "OmniPanoWrapModel|OmniPanoAddPair": (320, 80),
    r"\w+Loader\w*|CLIPTextEncode": (340, 0),
    ".*": (300, 0),
}


def to_prompt(graph: Graph, schemas: Schemas) -> dict[str, Any]:
    """What the canvas would export for the API."""
    prompt = {}
    for node in graph.nodes:
        inputs = _widget_values(node, schemas)
        for name, source, slot in _links(node, schemas):
            inputs[name] = [str(source.number), slot]
        prompt[str(node.number)] = {"class_type": node.kind, "inputs": inputs}
    return prompt


def to_workflow(graph: Graph, schemas: Schemas) -> dict[str, Any]:
    """What the canvas opens."""
    nodes = {node: _canvas_node(node, schemas) for node in graph.nodes}
    links: list[list[Any]] = []
    for node, fields in nodes.items():
        for name, source, slot in _links(node, schemas):
            index = [each["name"] for each in fields["inputs"]].index(name)
            number, output = len(links) + 1, nodes[source]["outputs"][slot]
            links.append([number, source.number, slot, node.number, index, output["type"]])
            fields["inputs"][index]["link"] = number
            output["links"].append(number)
    groups = _lay_out(graph, nodes)
    note = {
        "id": graph.nodes[-1].number + 1,
        "type": "MarkdownNote",
        "title": "About",
        "pos": [40, 90],
        "size": [NOTE_WIDTH, 130 + len(graph.note) // 2],
        "properties": {},
        "widgets_values": [graph.note],
        "color": "#432",
        "bgcolor": "#653",
    }
    listed = [
        {**each, "flags": {}, "order": k, "mode": 0}
        for k, each in enumerate([*nodes.values(), note])
    ]
    right = groups[-1]["bounding"][0] + groups[-1]["bounding"][2]
    return {
        "last_node_id": note["id"],
        "last_link_id": len(links),
        "nodes": listed,
        "links": links,
        "groups": groups,
        "extra": {
            "ds": {"scale": round(max(0.62, min(0.9, 1480 / right)), 2), "offset": [80, 110]}
        },
        "version": 0.4,
    }


def dumps(fields: dict[str, Any]) -> str:
    """JSON with one node, link or group on each line."""

    def plain(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def rows(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(plain, value)) + "\n ]"
        return plain(value)

    return (
        "{\n"
        + ",\n".join(f" {plain(key)}: {rows(value)}" for key, value in fields.items())
        + "\n}\n"
    )


def _specs(node: Node, schemas: Schemas) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each input's name, type and options. Older nodes give a list of choices as the type."""
    inputs = schemas[node.kind]["input"]
    specs = {**inputs.get("required", {}), **inputs.get("optional", {})}
    if unknown := node.inputs.keys() - specs.keys():
        raise ValueError(f"{node.kind} has no input {min(unknown)}.")
    for name, (kind, *rest) in specs.items():
        options = rest[0] if rest else {}
        yield (
            (name, "COMBO", {**options, "options": kind})
            if isinstance(kind, list)
            else (name, kind, options)
        )


def _widget_values(node: Node, schemas: Schemas) -> dict[str, Any]:
    values = {}
    for name, kind, options in _specs(node, schemas):
        if kind in WIDGET_TYPES:
            usual = options.get("default", next(iter(options.get("options", ())), ""))
            given = node.inputs.get(name)
            values[name] = (
                ("" if kind == "COMBO" else usual)
                if isinstance(given, Output)
                else node.inputs.get(name, usual)
            )
    return values


def _links(node: Node, schemas: Schemas) -> Iterator[tuple[str, Node, int]]:
    """Each connected input's name, with the node and the slot that feed it."""
    for name, kind, _ in _specs(node, schemas):
        if isinstance(link := node.inputs.get(name), Output):
            schema = schemas[link.node.kind]
            fitting = [
                slot for slot, types in enumerate(schema["output"]) if kind in types.split(",")
            ]
            yield (
                name,
                link.node,
                schema["output_name"].index(link.name) if link.name else fitting[0],
            )


def _canvas_node(node: Node, schemas: Schemas) -> dict[str, Any]:
    schema, specs, values = (
        schemas[node.kind],
        list(_specs(node, schemas)),
        _widget_values(node, schemas),
    )
    sockets = [{"name": n, "type": kind, "link": None} for n, kind, _ in specs if n not in values]
    widgets, stored, text_boxes = [], [], 0
    for name, kind, options in (spec for spec in specs if spec[0] in values):
        widgets.append({"name": name, "type": kind, "widget": {"name": name}, "link": None})
        stored.append(values[name])
        stored += ["fixed"] if options.get("control_after_generate") else []
        text_boxes += bool(options.get("multiline"))
    outputs = zip(schema["output_name"], schema["output"], strict=True)
    width, shown = next(shape for kinds, shape in SHAPES.items() if re.fullmatch(kinds, node.kind))
    rows = SLOT * max(len(sockets), len(schema["output"])) + WIDGET * len(stored)
    models = [download(value) for value in stored if value in DOWNLOADS]
    return {
        "id": node.number,
        "type": node.kind,
        **({"title": node.title} if node.title else {}),
        "size": [width, 16 + rows + TEXT_BOX * text_boxes + shown],
        "inputs": sockets + widgets,
        "outputs": [{"name": name, "type": kind, "links": []} for name, kind in outputs],
        "properties": {"Node name for S&R": node.kind, **({"models": models} if models else {})},
        "widgets_values": stored,
    }


def _lay_out(graph: Graph, nodes: dict[Node, dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each node its place, and return the groups around them."""
    groups, left, top = [], 70 + NOTE_WIDTH, 50
    for number, (title, columns) in enumerate(graph.groups, 1):
        x, bottom = left + BORDER, 0
        for column in columns:
            y = top + 50 + TITLE
            for fields in map(nodes.get, column):
                fields["pos"] = [x, y]
                y += fields["size"][1] + TITLE + GAP
            x += max(nodes[node]["size"][0] for node in column) + GAP
            bottom = max(bottom, y - TITLE - GAP + BORDER)
        bounding = [left, top, x - GAP + BORDER - left, bottom - top]
        groups.append({"id": number, "title": title, "bounding": bounding, "color": "#3f789e"})
        left += bounding[2] + 20
    return groups
