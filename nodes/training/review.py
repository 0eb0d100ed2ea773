"""The node that shows a dataset's contact sheets, and rejects pairs."""

from comfy_api.latest import io

from ...sphere_core.datasets.review import contact_sheets, judge
from ...sphere_core.files.eight_bit import from_pillow
from ..host.folders.datasets import BUNDLED, dataset_path, folder_stamp
from ..host.screen import thumbnail
from ..host.sockets import DatasetSocket
from ..host.staleness import Staleness
from .trainer import CATEGORY, dataset_input

_judged = Staleness(lambda folder: folder_stamp(folder.name))


class ReviewDataset(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoReviewDataset",
            display_name="Review Dataset",
            category=CATEGORY,
            description="Show a dataset's pairs, and strike out the bad ones.",
            inputs=[
                dataset_input(),
                io.Int.Input("sheet", default=1, min=1, max=10**6, tooltip="Each has 12 pairs."),
                io.String.Input(
                    "reject", default="", tooltip="Codes from the sheets. The dataset keeps them."
                ),
                io.String.Input("restore", default="", tooltip="Rejected codes to take back."),
            ],
            outputs=[DatasetSocket.Output(display_name="dataset")],
            is_output_node=True,
        )

    @classmethod
    def fingerprint_inputs(cls, **inputs: object) -> object:
        return _judged.fingerprint(tuple(map(inputs.get, ("sheet", "reject", "restore"))))

    @classmethod
    def execute(cls, dataset: str, sheet: int, reject: str, restore: str) -> io.NodeOutput:
        if dataset in BUNDLED and reject.strip():
            raise ValueError("The example is part of the pack. Review a dataset of your own.")
        folder = dataset_path(dataset)
        note = judge(folder, reject, restore)
        _judged.remember((sheet, reject, restore), folder)
        (page,) = contact_sheets(folder, [sheet])
        return io.NodeOutput(dataset, ui={"images": [thumbnail(from_pillow(page))], "note": [note]})
