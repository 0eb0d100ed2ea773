"""The node that holds a template's steps and seed, and those that apply them to a pass."""

from typing import NamedTuple

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.seamless.drafts import MIN_FINISHED_WIDTH, draft_schedule, is_small
from ..host.progress import noted
from ..host.sampling import seed_input
from ..host.search import aliases

CATEGORY = "omnipano/controls"
FINISHED_ROUNDS, DRAFT_ROUNDS = 2, 1  # of Repaint
ControlsSocket = io.Custom("OMNIPANO_CONTROLS")


class Choices(NamedTuple):
    """The settings that all passes of one picture share."""

    steps: int
    seed: int
    draft: bool

    def finishes(self, width: int) -> bool:
        """Whether a panorama of this width gets the passes after the first."""
        return not (self.draft or is_small(width))


def _controls_input() -> io.Input:
    return ControlsSocket.Input("controls", tooltip="From Panorama Controls.")


def _width_input() -> io.Input:
    return io.Int.Input("width", force_input=True, tooltip="From Panorama Sizes.")


class Controls(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoControls",
            display_name="Panorama Controls",
            search_aliases=aliases("draft, seed, progress"),
            category=CATEGORY,
            description="The steps and the seed of every pass, and the progress of them all.",
            inputs=[
                io.Int.Input(
                    "steps",
                    default=20,
                    min=1,
                    max=1000,
                    tooltip="Of the first pass. A pass that only repairs takes a share of them.",
                ),
                seed_input(),
                io.Boolean.Input(
                    "draft",
                    default=False,
                    tooltip="A quick look at a seed: fewer steps, and only the first pass.",
                ),
            ],
            outputs=[ControlsSocket.Output(display_name="controls")],
        )

    @classmethod
    def execute(cls, steps: int, seed: int, draft: bool) -> io.NodeOutput:
        return io.NodeOutput(Choices(steps, seed, draft))


class ReadControls(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoReadControls",
            display_name="Read Controls",
            search_aliases=aliases("draft, seed"),
            category=CATEGORY,
            description="The numbers that Panorama Controls sets, for the nodes of one model.",
            inputs=[_controls_input(), _width_input()],
            outputs=[
                io.Int.Output(display_name="steps"),
                io.Int.Output(display_name="seed"),
                io.Int.Output(
                    display_name="rounds", tooltip="For Repaint: 2, or 1 if draft or small."
                ),
                io.Boolean.Output(display_name="draft"),
            ],
        )

    @classmethod
    def execute(cls, controls: Choices, width: int) -> io.NodeOutput:
        rounds = FINISHED_ROUNDS if controls.finishes(width) else DRAFT_ROUNDS
        return io.NodeOutput(controls.steps, controls.seed, rounds, controls.draft)


class DraftSigmas(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoDraftSigmas",
            display_name="Draft Sigmas",
            search_aliases=aliases("draft, schedule"),
            category=CATEGORY,
            description="In a draft, keep a few of a schedule's steps, evenly spaced.",
            inputs=[_controls_input(), io.Sigmas.Input("sigmas", tooltip="The whole schedule.")],
            outputs=[io.Sigmas.Output(display_name="sigmas")],
        )

    @classmethod
    def execute(cls, controls: Choices, sigmas: Tensor) -> io.NodeOutput:
        if not controls.draft:
            return io.NodeOutput(sigmas)
        short = sigmas.new_tensor(draft_schedule(sigmas.tolist()))
        line = f"This draft takes {len(short) - 1} of the {len(sigmas) - 1} steps."
        return io.NodeOutput(short, ui=noted([line]))


class DraftSwitch(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoDraftSwitch",
            display_name="Draft Switch",
            search_aliases=aliases("draft, skip"),
            category=CATEGORY,
            description="Leave out the later passes of a draft or of a small panorama.",
            inputs=[
                _controls_input(),
                _width_input(),
                io.Image.Input("first", lazy=True, tooltip="The picture after the first pass."),
                io.Image.Input("finished", lazy=True, tooltip="The picture after every pass."),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def check_lazy_status(cls, controls: Choices, width: int, **_: object) -> list[str]:
        return ["finished"] if controls.finishes(width) else ["first"]

    @classmethod
    def execute(
        cls, controls: Choices, width: int, first: Tensor, finished: Tensor
    ) -> io.NodeOutput:
        if controls.finishes(width):
            return io.NodeOutput(finished)
        case = "A draft" if controls.draft else f"A panorama under {MIN_FINISHED_WIDTH} wide"
        return io.NodeOutput(first, ui=noted([f"{case} gets only the first pass."]))
