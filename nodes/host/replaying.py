"""Run a part of the graph as a function, so that ComfyUI's cache keeps none of its results.

ComfyUI takes a whole list through each node before the next, and keeps every node's output. It
keeps those of an expanded subgraph too. So the nodes are called here, as its executor calls them.
"""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import execution
from comfy_execution.graph_utils import ExecutionBlocker
from comfy_execution.progress import get_progress_state

from nodes import NODE_CLASS_MAPPINGS

from .prompts import Prompt, is_link

Link = tuple[str, int]  # a node's id, and the number of its output
Values = dict[Link, list[Any]]  # every wire carries a list


@dataclass(frozen=True)
class Branch:
    """The `nodes` that lead to the wire `end`, in an order in which they can run."""

    nodes: Prompt
    end: Link

    @classmethod
    def between(cls, graph: Any, starts: Collection[Link], end: Link) -> "Branch":
        """The nodes of a dynamic prompt that lie on a path from any of `starts` to `end`."""
        nodes: Prompt = {}
        seen = set[str]()

        def follows_a_start(link: Link) -> bool:
            node_id = link[0]
            if link not in starts and node_id not in seen:
                seen.add(node_id)
                node = graph.get_node(node_id)
                follow = [follows_a_start(each) for each in _links_of(node).values()]  # visits all
                if any(follow):
                    nodes[node_id] = _require_callable(node_id, node)
            return link in starts or node_id in nodes

        follows_a_start(end)
        return cls(nodes, end)

    def inputs(self) -> list[Link]:
        """The wires that come from outside."""
        links = [link for node in self.nodes.values() for link in _links_of(node).values()]
        return [link for link in dict.fromkeys([*links, self.end]) if link[0] not in self.nodes]

    def __call__(self, inputs: Mapping[Link, list[Any]]) -> list[Any]:
        """What `end` carries, given what all the `inputs` do."""
        values = dict(inputs)
        for node_id, node in self.nodes.items():
            try:
                outputs = _run(node_id, node, values)
            except ValueError as error:
                raise ValueError(f"{_name(node_id, node)}: {error}") from error
            values |= {(node_id, slot): output for slot, output in enumerate(outputs)}
        return list(values[self.end])


def _run(node_id: str, node: dict[str, Any], values: Values) -> list[list[Any]]:
    """A node's outputs. It shows its own progress."""
    kind, state = NODE_CLASS_MAPPINGS[node["class_type"]], get_progress_state()
    inputs, _, schema = execution.get_input_data(
        node["inputs"], kind, node_id, None, state.dynprompt
    )
    inputs |= {name: values[link] for name, link in _links_of(node).items()}
    state.start_progress(node_id)
    call = execution.get_output_data(state.prompt_id, node_id, kind(), inputs, v3_data=schema)
    try:
        call.send(None)  # which runs it to its end, since only an asynchronous node would wait
    except StopIteration as finished:
        outputs, _, expands, _ = finished.value
        is_blocked = any(isinstance(item, ExecutionBlocker) for each in outputs for item in each)
        if not (expands or is_blocked):
            return list(outputs)
    finally:
        state.finish_progress(node_id)
    raise ValueError("It steers the graph, so it can't run tile by tile. Wire it to Merge Tiles.")


def _require_callable(node_id: str, node: dict[str, Any]) -> dict[str, Any]:
    kind = NODE_CLASS_MAPPINGS[node["class_type"]]
    if inspect.iscoroutinefunction(getattr(kind, kind.FUNCTION)):
        raise ValueError(
            f"{_name(node_id, node)} runs in the background, so it can't run tile by tile. Wire "
            "the tiles straight to Merge Tiles."
        )
    return node


def _links_of(node: dict[str, Any]) -> dict[str, Link]:
    return {name: (value[0], value[1]) for name, value in node["inputs"].items() if is_link(value)}


def _name(node_id: str, node: dict[str, Any]) -> str:
    return f"{node.get('_meta', {}).get('title') or node['class_type']} (#{node_id})"
