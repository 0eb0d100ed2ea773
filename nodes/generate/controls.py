"""The node that holds a template's width, steps and seed, and those that apply them to a pass."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.seamless.drafts import (
    MIN_FINISHED_WIDTH,
    MIN_WIDTH,
    WIDTH_STEP,
    Run,
    draft_schedule,
    require_width,
)
from ..host.progress import noted
from ..host.sampling import seed_input
from ..host.search import aliases

CATEGORY = "omnipano/controls"
RunSocket = io.Custom("OMNIPANO_CONTROLS")


def _controls_input() -> io.Input:
    return RunSocket.Input("controls", tooltip="From Panorama Controls.")


def _width_input(name: str, default: int, tooltip: str, advanced: bool = False) -> io.Input:
    limits = {"min": MIN_WIDTH, "max": MAX_WIDTH, "step": WIDTH_STEP}
    return io.Int.Input(name, default=default, advanced=advanced, tooltip=tooltip, **limits)


class Controls(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoControls",
            display_name="Panorama Controls",
            search_aliases=aliases("draft, seed, size, progress"),
            category=CATEGORY,
            description="One width, steps and seed for every pass, and the progress of them all.",
            inputs=[
                _width_input(
                    "width", 2048, "Of a new panorama. In an edit, of what the model is given."
                ),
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
                _width_input("max_width", MAX_WIDTH, "A wider run is refused.", advanced=True),
            ],
            outputs=[RunSocket.Output(display_name="controls")],
            is_output_node=True,  # ComfyUI runs these first, so a refusal precedes all loading
        )

    @classmethod
    def execute(cls, max_width: int, **settings: Any) -> io.NodeOutput:
        run = Run(**settings)
        require_width(run.width, max_width)
        kind = "Draft" if run.draft else "Run"
        line = f"{kind} of seed {run.seed}: width {run.width}, steps {run.steps}."
        return io.NodeOutput(run, ui=noted([line]) | {"seed": [run.seed]})


class ReadControls(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoReadControls",
            display_name="Read Controls",
            search_aliases=aliases("draft, seed, size"),
            category=CATEGORY,
            description="The numbers that Panorama Controls sets, for the nodes of one model.",
            inputs=[
                _controls_input(),
                _width_input("native_width", 2048, "The widest that the model draws in one piece."),
            ],
            outputs=[
                io.Int.Output(display_name="width", tooltip="Of the result."),
                io.Int.Output(display_name="first_width", tooltip="At most native_width."),
                io.Int.Output(display_name="first_height", tooltip="Half of first_width."),
                io.Int.Output(display_name="steps"),
                io.Int.Output(display_name="seed"),
                io.Int.Output(display_name="rounds", tooltip="For Repaint: 2, or in a draft 1."),
                io.Int.Output(
                    display_name="view_size",
                    tooltip="For Repaint: 0, which suits the model, or a small panorama's width.",
                ),
                io.Boolean.Output(display_name="draft"),
            ],
        )

    @classmethod
    def execute(cls, controls: Run, native_width: int) -> io.NodeOutput:
        first = controls.first_width(native_width)
        sizes = controls.width, first, first // 2
        repainting = 2 if controls.is_finished else 1, first if controls.is_small else 0
        return io.NodeOutput(*sizes, controls.steps, controls.seed, *repainting, controls.draft)


class DraftSigmas(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoDraftSigmas",
            display_name="Draft Sigmas",
            search_aliases=aliases("draft, schedule"),
            category=CATEGORY,
            description="In a draft, keep a third of a schedule's steps, evenly spaced.",
            inputs=[_controls_input(), io.Sigmas.Input("sigmas", tooltip="The whole schedule.")],
            outputs=[io.Sigmas.Output(display_name="sigmas")],
        )

    @classmethod
    def execute(cls, controls: Run, sigmas: Tensor) -> io.NodeOutput:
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
                io.Image.Input("first", tooltip="The picture after the first pass."),
                io.Image.Input("finished", lazy=True, tooltip="The picture after every pass."),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def check_lazy_status(cls, controls: Run, **_: object) -> list[str]:
        return ["finished"] if controls.is_finished else []

    @classmethod
    def execute(cls, controls: Run, first: Tensor, finished: Tensor) -> io.NodeOutput:
        if controls.is_finished:
            return io.NodeOutput(finished)
        case = "A draft" if controls.draft else f"A panorama under {MIN_FINISHED_WIDTH} wide"
        return io.NodeOutput(first, ui=noted([f"{case} gets only the first pass."]))
