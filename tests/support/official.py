"""ComfyUI's official templates, as the oracle for models' files and settings."""

import json
from functools import cache

from harness.environment import OFFICIAL_TEMPLATES
from templates.export import WIDGET_TYPES

LINK = ("id", "origin_id", "origin_slot")


@cache
def official_nodes(name="*"):
    """The nodes of the templates whose names match, those inside subgraphs included."""
    workflows = (json.loads(p.read_bytes()) for p in OFFICIAL_TEMPLATES.rglob(f"{name}.json"))
    graphs = (
        graph
        for workflow in workflows
        if isinstance(workflow, dict)
        for graph in (workflow, *workflow.get("definitions", {}).get("subgraphs", ()))
    )
    return [node for graph in graphs for node in graph.get("nodes", ())]


class OfficialGraph:
    """A template's values as they run. A linked widget's own stored value is often stale."""

    def __init__(self, name):
        (path,) = OFFICIAL_TEMPLATES.rglob(f"{name}.json")
        workflow = json.loads(path.read_bytes())
        self.graphs = [workflow, *workflow.get("definitions", {}).get("subgraphs", ())]

    def values(self, places):
        """The values of the widgets that `places` gives as (node type, name, index)."""
        return [
            self._widget(graph, node, name, index)
            for graph in self.graphs
            for node in graph["nodes"]
            for kind, name, index in places
            if node["type"] == kind
        ]

    def _widget(self, graph, node, name, index):
        linked = self._linked(graph, node, name)
        return node["widgets_values"][index] if linked is None else linked

    def _linked(self, graph, node, name):
        """What a primitive, a switch or the subgraph's own widget sends to an input."""
        number = next((i.get("link") for i in node.get("inputs", ()) if i["name"] == name), None)
        if number is None:
            return None
        links = (
            k if isinstance(k, dict) else dict(zip(LINK, k[:3], strict=True))
            for k in graph["links"]
        )
        link = next(link for link in links if link["id"] == number)
        source = next((n for n in graph["nodes"] if n["id"] == link["origin_id"]), None)
        if source is None:
            return self._promoted(graph, graph["inputs"][link["origin_slot"]])
        if source["type"] == "ComfySwitchNode":
            is_on = self._widget(graph, source, "switch", 0)
            return self._linked(graph, source, "on_true" if is_on else "on_false")
        return self._widget(graph, source, "value", 0)

    def _promoted(self, subgraph, socket):
        """A widget on a subgraph's face. Older templates store its value inside."""
        face = next(n for g in self.graphs for n in g["nodes"] if n["type"] == subgraph["id"])
        widgets = [each for each in subgraph["inputs"] if each["type"] in WIDGET_TYPES]
        stored = face.get("widgets_values")
        return stored[widgets.index(socket)] if stored else None


@cache
def official_index():
    """Each template's entry in the catalogue, by its name."""
    (path,) = OFFICIAL_TEMPLATES.rglob("index.json")
    shelves = json.loads(path.read_bytes())
    return {entry["name"]: entry for shelf in shelves for entry in shelf["templates"]}


@cache
def official_downloads():
    """For each file that a template offers, its folders and links."""
    offers = {}
    for node in official_nodes():
        for model in node.get("properties", {}).get("models", ()):
            link = model["url"].partition("?")[0]
            offers.setdefault(model["name"], set()).add((model["directory"], link))
    return offers
