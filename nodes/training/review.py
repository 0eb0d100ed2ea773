"""The node that shows a dataset's pairs, and the route by which a click changes them."""

import asyncio
from collections import Counter
from typing import Any

from aiohttp import web
from comfy_api.latest import io
from server import PromptServer

from ...sphere_core.datasets import review
from ...sphere_core.datasets.cards import Card, on_page, page_count
from ...sphere_core.datasets.sheets import side_by_side
from ..host.folders.datasets import BUNDLED, dataset_path, folder_stamp
from ..host.screen import thumbnail
from ..host.search import aliases
from ..host.sockets import DatasetSocket
from ..host.staleness import Staleness
from .trainer import CATEGORY, dataset_input

_judged = Staleness(lambda folder: folder_stamp(folder.name))
_one_at_a_time = asyncio.Lock()


class ReviewDataset(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoReviewDataset",
            display_name="Review Dataset",
            search_aliases=aliases("training data, reject, captions"),
            category=CATEGORY,
            description="Show a dataset's scenes and edits, to reject them or change their words.",
            inputs=[
                dataset_input(),
                io.Int.Input("sheet", default=1, min=1, max=10**6, tooltip="Each has 12 cards."),
                io.String.Input(
                    "reject",
                    default="",
                    advanced=True,
                    tooltip="Codes of cards, in place of clicks. The dataset keeps them.",
                ),
                io.String.Input(
                    "restore", default="", advanced=True, tooltip="Rejected codes to take back."
                ),
            ],
            outputs=[DatasetSocket.Output(display_name="dataset")],
            is_output_node=True,
        )

    @classmethod
    def fingerprint_inputs(cls, **inputs: object) -> object:
        return _judged.fingerprint(tuple(map(inputs.get, ("sheet", "reject", "restore"))))

    @classmethod
    def execute(cls, dataset: str, sheet: int, reject: str, restore: str) -> io.NodeOutput:
        shown = _reviewed(dataset, sheet, reject, restore)
        _judged.remember((sheet, reject, restore), dataset_path(dataset))
        return io.NodeOutput(dataset, ui={"sheet": [shown], "note": [shown["note"]]})


def _reviewed(
    dataset: str,
    sheet: int,
    reject: str = "",
    restore: str = "",
    reword: dict[str, str] | None = None,
) -> dict[str, Any]:
    """Make the changes, and describe one sheet."""
    if dataset in BUNDLED and (reject.strip() or reword):
        raise ValueError("The example is part of the pack. Review a dataset of your own.")
    folder = dataset_path(dataset)
    review.reword(folder, reword or {})
    judged = review.judge(folder, reject, restore)
    cards = [_described(card, judged) for card in on_page(judged.cards, sheet)]
    counts = {"sheet": sheet, "sheets": page_count(judged.cards)}
    return {"dataset": dataset, **counts, "note": judged.summary(), "cards": cards}


def _described(card: Card, judged: review.Review) -> dict[str, Any]:
    """A card, for the canvas."""
    records = [line.record for line in card.lines]
    return {
        "code": card.code,
        "title": card.title,
        "scene": card.is_scene,
        "rejected": card.is_out,
        "with_scene": card.is_out_with_scene,
        "image": thumbnail(side_by_side(card.shown)[None]),
        "wordings": {code: card.words(code) for code in card.wordings},
        "tasks": Counter(record.task for record in records),
        "records": list(dict.fromkeys(f"{each.task}: {each.instruction}" for each in records)),
        "rejected_pairs": {code: each.task for code, each in judged.rejected_pairs(card).items()},
    }


@PromptServer.instance.routes.post("/omnipano/review")  # type: ignore[untyped-decorator]
async def _review(request: web.Request) -> web.Response:
    if request.content_type != "application/json":  # which no other site's form can send
        raise web.HTTPUnsupportedMediaType
    try:
        async with _one_at_a_time:
            return web.json_response(await asyncio.to_thread(_reviewed, **await request.json()))
    except (ValueError, OSError, TypeError, AttributeError) as error:
        raise web.HTTPBadRequest(text=str(error)) from error
