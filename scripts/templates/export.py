"""A graph as a prompt. Schemas are those of /object_info."""

import json
from collections.abc import Iterator
from typing import Any

from .graph import Graph, Node, Output

Schemas = dict[str, Any]
WIDGET_TYPES = ("INT", "FLOAT", "STRING", "BOOLEAN", "COMBO", "COLOR")
MATCHED = "COMFY_MATCHTYPE_V3"
# Nodes that the pinned ComfyUI lacks, with the version that their official templates ask for.
NEWER: Schemas = {
    "TextEncodeQwenImage21": {
        "display_name": "Text Encode Qwen Image 2.1",
        "needs": "0.37.2",
        "input": {
            "required": {
                "clip": ["CLIP"],
                "prompt": ["STRING"],
                "negative_prompt": ["STRING"],
                "resolution": ["INT", {"default": 1024}],
            },
            "optional": {"vae": ["VAE"], "images.image_1": ["IMAGE"]},
        },
        "output": ["CONDITIONING", "CONDITIONING", "LATENT"],
        "output_name": ["positive", "negative", "latent"],
    },
}


def to_prompt(graph: Graph, schemas: Schemas) -> dict[str, Any]:
    """What the canvas would export for the API. An older ComfyUI quotes a missing node's title."""
    prompt, schemas = {}, schemas | NEWER
    for node in (each for each in graph.nodes if not each.bypassed):
        inputs = widget_values(node, schemas)
        for name, source, slot in links_into(node, schemas):
            if source.bypassed:
                _, source, slot = next(links_into(source, schemas))
            inputs[name] = [str(source.number), slot]
        prompt[str(node.number)] = {"class_type": node.kind, "inputs": inputs}
        if newer := NEWER.get(node.kind):
            title = f"{newer['display_name']} (needs ComfyUI {newer['needs']} or later)"
            prompt[str(node.number)]["_meta"] = {"title": title}
    return prompt


def dumps(fields: dict[str, Any]) -> str:
    """JSON with one node, link or group on each line."""

    def plain(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def rows(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(plain, value)) + "\n ]"
        if isinstance(value, dict) and ("subgraphs" in value):
            return (
                '{"subgraphs": ['
                + ", ".join(dumps(each)[:-1] for each in value["subgraphs"])
                + "]}"
            )
        return plain(value)

    return (
        "{\n"
        + ",\n".join(f" {plain(key)}: {rows(value)}" for key, value in fields.items())
        + "\n}\n"
    )


def input_specs(node: Node, schemas: Schemas) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each input's name, type and options. Some nodes give a list of choices as the type."""
    inputs = schemas[node.kind]["input"]
    specs = {**inputs.get("required", {}), **inputs.get("optional", {})}
    if unknown := node.inputs.keys() - specs.keys():
        raise ValueError(f"{node.kind} has no input {min(unknown)}.")
    for name, (kind, *rest) in specs.items():
        options = rest[0] if rest else {}
        if isinstance(kind, list):
            yield name, "COMBO", {**options, "options": kind}
        else:
            yield name, options["template"]["allowed_types"] if kind == MATCHED else kind, options


def output_types(node: Node, schemas: Schemas) -> list[str]:
    """Each output's type. A matched one has that of the node's matched input."""
    types = schemas[node.kind]["output"]
    if MATCHED not in types:
        return list(types)
    name = next(name for name, _, options in input_specs(node, schemas) if "template" in options)
    links = (link for link in links_into(node, schemas) if link[0] == name)
    matched = next((output_types(source, schemas)[slot] for _, source, slot in links), "IMAGE")
    return [matched if kind == MATCHED else kind for kind in types]


def widget_values(node: Node, schemas: Schemas) -> dict[str, Any]:
    """Each widget's value, given or usual."""
    values = {}
    for name, kind, options in input_specs(node, schemas):
        if kind in WIDGET_TYPES and not options.get("forceInput"):
            usual = options.get("default", next(iter(options.get("options", ())), ""))
            given = node.inputs.get(name)
            values[name] = (
                ("" if kind == "COMBO" else usual)
                if isinstance(given, Output)
                else node.inputs.get(name, usual)
            )
    return values


def links_into(node: Node, schemas: Schemas) -> Iterator[tuple[str, Node, int]]:
    """Each connected input's name, with the node and the slot that feed it."""
    for name, kind, _ in input_specs(node, schemas):
        if isinstance(link := node.inputs.get(name), Output):
            schema = schemas[link.node.kind]
            fitting = [
                slot
                for slot, types in enumerate(output_types(link.node, schemas))
                if {*kind.split(",")} & {*types.split(",")}
            ]
            yield (
                name,
                link.node,
                schema["output_name"].index(link.name) if link.name else fitting[0],
            )
