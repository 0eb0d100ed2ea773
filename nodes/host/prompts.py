"""The prompt that is running: what it connects, and copies of it to queue."""

import copy
import uuid
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from server import PromptServer

NUMBER, ID, PROMPT, EXTRA, OUTPUTS = range(5)  # of an item in ComfyUI's queue
OURS = "OmniPano"  # how the ids of this pack's nodes begin

Prompt = dict[str, Any]  # nodes by id


class Outcome(NamedTuple):
    """How a prompt ended. `error` is the first line of its message, if it failed."""

    succeeded: bool
    error: str
    doubts: list[str]


def running_prompt() -> Prompt:
    """Its nodes by id. Unlike the hidden input, it is there while fingerprints are taken."""
    items = PromptServer.instance.prompt_queue.currently_running.values()
    return next((item[PROMPT] for item in items), {})


def running_id() -> str:
    """The id of the running prompt."""
    return str(_running_item()[ID])


def running_outputs() -> list[str]:
    """The ids of the output nodes that the running prompt was asked for."""
    return list(_running_item()[OUTPUTS])


def is_connected(node_id: str, slot: int) -> bool:
    """Whether an output may be read. A node that skips one puts this in its fingerprint."""
    prompt = running_prompt()
    links = (value for node in prompt.values() for value in node["inputs"].values())
    return node_id not in prompt or any(link == [node_id, slot] for link in links)


def is_link(value: object) -> bool:
    """Whether an input's value is a wire: a node's id, and the number of its output."""
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)


def constant_inputs(prompt: Prompt, node_id: str) -> dict[str, Any]:
    """A node's inputs, with the value in place of each wire that comes from a primitive node."""

    def resolved(value: Any) -> Any:
        source = prompt.get(value[0], {}) if is_link(value) else {}
        is_primitive = source.get("class_type", "").startswith("Primitive")
        return resolved(source["inputs"].get("value", value)) if is_primitive else value

    return {name: resolved(value) for name, value in prompt[node_id]["inputs"].items()}


def upstream(prompt: Prompt, node_ids: Iterable[str]) -> set[str]:
    """These nodes, and all that they depend on."""
    found, waiting = set[str](), list(node_ids)
    while waiting:
        if (node_id := waiting.pop()) in prompt and node_id not in found:
            found.add(node_id)
            waiting += [value[0] for value in prompt[node_id]["inputs"].values() if is_link(value)]
    return found


def queue_copy(inputs: Mapping[str, Mapping[str, object]], outputs: list[str] | None = None) -> str:
    """Queue the running prompt with other `inputs`, by node, and give the new id.

    With `outputs`, only those nodes run. The others stay in it, and so in ComfyUI's cache.
    """
    server = PromptServer.instance
    item: list[Any] = [server.number, str(uuid.uuid4()), *copy.deepcopy(_running_item()[PROMPT:])]
    for node_id, changes in inputs.items():
        item[PROMPT][node_id]["inputs"].update(changes)
    item[OUTPUTS] = outputs or item[OUTPUTS]
    server.number += 1
    server.prompt_queue.put(tuple(item))
    return str(item[ID])


def waiting_ids() -> set[str]:
    """The ids of the prompts that are queued or running."""
    running, queued = PromptServer.instance.prompt_queue.get_current_queue_volatile()
    return {item[ID] for item in (*running, *queued)}


def outcome_of(prompt_id: str) -> Outcome:
    """How an earlier prompt ended. One that was taken out of the queue counts as cancelled."""
    history = PromptServer.instance.prompt_queue.history.get(prompt_id)
    if not history:
        return Outcome(False, "", [])
    event, details = history["status"]["messages"][-1]
    error = ""
    if event == "execution_error":
        error = details["exception_message"].strip().partition("\n")[0] or details["exception_type"]
    doubts = (line for output in history["outputs"].values() for line in output.get("doubts", ()))
    return Outcome(event == "execution_success", error, list(dict.fromkeys(doubts)))


def _running_item() -> Any:
    items = list(PromptServer.instance.prompt_queue.currently_running.values())
    if len(items) != 1:
        raise ValueError(
            "Load Folder needs ComfyUI's own queue, which runs one prompt at a time. Where another "
            "program runs the graph, use Load Panorama or `omnipano convert`."
        )
    return items[0]
