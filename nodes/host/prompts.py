"""The prompt that is running: what it connects, and copies of it to queue."""

import copy
import uuid
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from server import PromptServer

NUMBER, ID, PROMPT, EXTRA = range(4)  # of an item in ComfyUI's queue
FOLLOWS = "omnipano_follows"


def running_prompt() -> dict[str, Any]:
    """Its nodes by id. Unlike the hidden input, it is there while fingerprints are taken."""
    items = PromptServer.instance.prompt_queue.currently_running.values()
    return next((item[PROMPT] for item in items), {})


def is_connected(node_id: str, slot: int) -> bool:
    """Whether an output may be read. A node that skips one puts this in its fingerprint."""
    prompt = running_prompt()
    links = (value for node in prompt.values() for value in node["inputs"].values())
    return node_id not in prompt or any(link == [node_id, slot] for link in links)


def queue_again(node_id: str, name: str, values: list[str]) -> list[str]:
    """Queue the running prompt for each value of a node's input, and give the new ids.

    The first value is the running prompt's own.
    """
    server = PromptServer.instance
    (item,) = server.prompt_queue.currently_running.values()
    ids = [item[ID]]
    if node_id not in item[PROMPT]:
        raise ValueError("Load Folder can't queue from inside a loop. Give it a file.")
    for earlier, value in pairwise(values):
        again: list[Any] = [server.number, str(uuid.uuid4()), *copy.deepcopy(item[PROMPT:])]
        again[PROMPT][node_id]["inputs"][name] = value
        again[EXTRA][FOLLOWS] = earlier, ids[-1]
        server.number += 1
        server.prompt_queue.put(tuple(again))
        ids.append(again[ID])
    return ids[1:]


def earlier_runs() -> Iterator[tuple[str, dict[str, Any]]]:
    """The value and history of each prompt before this one of a `queue_again`, the latest first."""
    queue = PromptServer.instance.prompt_queue
    (item,) = queue.currently_running.values()
    while (link := item[EXTRA].get(FOLLOWS)) and (history := queue.history.get(link[1])):
        yield link[0], history
        item = history["prompt"]
