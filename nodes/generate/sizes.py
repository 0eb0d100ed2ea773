"""The node that turns one width into the size of each pass."""

from comfy_api.latest import io

from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.seamless.drafts import (
    MIN_WIDTH,
    WIDTH_STEP,
    first_width,
    is_small,
    require_width,
)
from ..host.search import aliases
from .controls import CATEGORY

MODEL_S_OWN = 0  # as Repaint's view_size


def _width_input(name: str, default: int, tooltip: str) -> io.Input:
    return io.Int.Input(
        name, default=default, min=MIN_WIDTH, max=MAX_WIDTH, step=WIDTH_STEP, tooltip=tooltip
    )


class Sizes(io.ComfyNode):
    """This is apart from the seed, or a new seed would run all that it sizes again."""

    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSizes",
            display_name="Panorama Sizes",
            search_aliases=aliases("width, resolution"),
            category=CATEGORY,
            description="The size of each pass, from one width.",
            inputs=[
                _width_input(
                    "width", 2048, "Of a new panorama. In an edit, of what the model is given."
                ),
                _width_input("native_width", 2048, "The widest that the model draws in one piece."),
                _width_input("max_width", MAX_WIDTH, "A greater width is refused."),
            ],
            outputs=[
                io.Int.Output(display_name="width", tooltip="Of the result."),
                io.Int.Output(display_name="first_width", tooltip="At most native_width."),
                io.Int.Output(display_name="first_height", tooltip="Half of first_width."),
                io.Int.Output(
                    display_name="view_size",
                    tooltip="For Repaint: 0, which suits the model, or a small panorama's width.",
                ),
            ],
        )

    @classmethod
    def validate_inputs(cls, width: int | None, max_width: int | None) -> bool | str:
        """Refuse a width as the prompt is queued. One that comes through a wire is None here."""
        try:
            if width is not None:
                require_width(width, max_width or MAX_WIDTH)
        except ValueError as error:
            return str(error)
        return True

    @classmethod
    def execute(cls, width: int, native_width: int, max_width: int) -> io.NodeOutput:
        require_width(width, max_width)
        first = first_width(width, native_width)
        view_size = first if is_small(width) else MODEL_S_OWN
        return io.NodeOutput(width, first, first // 2, view_size)
