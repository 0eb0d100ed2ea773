"""ComfyUI's official templates, as the oracle for models' files and settings."""

import json
from functools import cache

from harness.environment import OFFICIAL_TEMPLATES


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


@cache
def official_downloads():
    """For each file that a template offers, its folders and links."""
    offers = {}
    for node in official_nodes():
        for model in node.get("properties", {}).get("models", ()):
            link = model["url"].partition("?")[0]
            offers.setdefault(model["name"], set()).add((model["directory"], link))
    return offers
