"""The node that paints the sphere with a flat model."""

from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import comfy.utils
import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.frames.frame import Frame
from ...sphere_core.runtime.devices import in_place
from ...sphere_core.runtime.report import Report
from ...sphere_core.seamless.planning import ViewPass, plan
from ...sphere_core.seamless.preparing import Scene, prepare
from ...sphere_core.seamless.repainting import repaint
from ...sphere_core.views.coverage import matching_fov
from ..generate.wrap_model import unwrapped
from ..host.families import Settings, only_edits, settings_for, usual_size
from ..host.frames import frames_of, has_alpha, image_of, masks_of
from ..host.offloading import device_for, on_best_device
from ..host.progress import announce, reported
from ..host.sampling import denoise_input, sampling_inputs
from ..host.search import aliases
from ..host.sockets import FAINT, joined, to_image, width_input
from ..host.vae import any_codec
from .overlays import Overlays, require_splittable
from .painter import Painter, Prompts

CATEGORY = "omnipano/edit"
MIN_FOV = 15.0
SIZE_STEP = 16
NO_VIEW = torch.zeros(1, 3, 8, 8)  # stands for the first view where nothing was painted


class Repaint(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoRepaint",
            display_name="Repaint",
            search_aliases=aliases(
                "360, inpaint, outpaint, remove object, tripod, fix poles, add detail"
            ),
            category=CATEGORY,
            description="Repair, inpaint, outpaint or add detail, in ordinary views of the sphere.",
            inputs=[
                io.Image.Input("panorama", lazy=True, tooltip="Equirectangular, 2:1."),
                io.Model.Input(
                    "model", lazy=True, tooltip="An ordinary checkpoint, with no 360 LoRA."
                ),
                io.Vae.Input("vae", lazy=True, tooltip="The checkpoint's own."),
                io.Conditioning.Input(
                    "positive", lazy=True, tooltip="What one view of the horizon shows."
                ),
                io.Conditioning.Input("negative", lazy=True, tooltip="What to steer away from."),
                denoise_input(
                    "strength",
                    0.55,
                    "On every model, 0.3 adds detail, 0.55 repairs, and 1 paints anew.",
                ),
                *sampling_inputs(),
                io.Int.Input(
                    "rounds",
                    default=2,
                    min=1,
                    max=4,
                    advanced=True,
                    tooltip="Later ones are weaker, and have their borders elsewhere.",
                ),
                io.Int.Input(
                    "view_size",
                    default=0,
                    min=0,
                    max=2048,
                    step=SIZE_STEP,
                    advanced=True,
                    tooltip="Pixels. 0 is 512 for SD 1.5, and 1024 for other models.",
                ),
                io.Float.Input(
                    "fov",
                    default=0.0,
                    min=0.0,
                    max=120.0,
                    step=1.0,
                    advanced=True,
                    tooltip="Of each view. 0 is the widest that keeps the panorama's detail.",
                ),
                width_input("Scale the panorama to this first. 0 keeps its size."),
                io.Mask.Input("mask", optional=True, tooltip="What to paint. Without it, all."),
                io.Conditioning.Input(
                    "sky", lazy=True, optional=True, tooltip="For views that look up."
                ),
                io.Conditioning.Input(
                    "ground", lazy=True, optional=True, tooltip="For views that look down."
                ),
                io.Sampler.Input("sampler", optional=True, tooltip="In place of sampler_name."),
                io.Sigmas.Input(
                    "sigmas",
                    lazy=True,
                    optional=True,
                    tooltip="A whole schedule, in place of steps and scheduler. Each view runs the "
                    "part below its strength.",
                ),
                io.Boolean.Input(
                    "poles",
                    default=False,
                    optional=True,
                    tooltip="Paint only the two poles, and the mask if there is one.",
                ),
                io.Boolean.Input(
                    "view_as_reference",
                    default=False,
                    optional=True,
                    advanced=True,
                    tooltip="For an edit model, such as Kontext: each view is its own reference.",
                ),
            ],
            hidden=[io.Hidden.unique_id],
            outputs=[
                io.Image.Output(display_name="panorama"),
                io.Image.Output(
                    display_name="first_given", tooltip="The first view, as the model got it."
                ),
                io.Image.Output(
                    display_name="first_returned", tooltip="That view, as the model returned it."
                ),
            ],
        )

    @classmethod
    def check_lazy_status(
        cls, mask: Tensor | None = None, poles: bool = False, **inputs: Any
    ) -> list[str]:
        """Refuse an empty mask before the models load."""
        if mask is not None and not poles and not (mask >= FAINT).any():
            if inputs["panorama"] is None:
                return ["panorama"]  # whose alpha may mark something
            _require_marked(_masked_frames(inputs["panorama"], mask, Report()))
        return list(inputs)

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        model: Any,
        vae: Any,
        positive: list[Any],
        negative: list[Any],
        strength: float,
        seed: int,
        rounds: int,
        view_size: int,
        fov: float,
        width: int,
        mask: Tensor | None = None,
        sky: list[Any] | None = None,
        ground: list[Any] | None = None,
        sampler: Any = None,
        sigmas: Tensor | None = None,
        poles: bool = False,
        view_as_reference: bool = False,
        **chosen: Any,
    ) -> io.NodeOutput:
        require_splittable(model, [positive, negative, sky or [], ground or []])
        report = Report()
        settings = settings_for(model, Settings(**chosen), negative, sigmas is not None, report)
        masked = _masked_frames(panorama, mask, report)
        if mask is not None and not poles:
            _require_marked(masked)
        scenes = [prepare(frame, own, width, strength, poles, report) for frame, own in masked]
        first = scenes[0].frame
        size = view_size or usual_size(model)
        fov = fov or max(MIN_FOV, matching_fov(first.size[0], size))
        if size % SIZE_STEP or fov < MIN_FOV:
            raise ValueError(
                f"Use a view_size in steps of {SIZE_STEP}, and a fov of {MIN_FOV:g} or more."
            )
        has_reference = any("reference_latents" in extra for _, extra in positive)
        edits = view_as_reference or (only_edits(model) and not has_reference)
        prompts = Prompts(positive, negative, sky, ground, edits)
        codec = any_codec(vae)
        seeds = torch.Generator().manual_seed(seed)
        painter = Painter(unwrapped(model), codec, prompts, settings, seeds, sampler, sigmas)

        plans = [plan(scene.mask, size, fov, strength, rounds) for scene in scenes]
        passes = [each for groups in plans for group in groups for each in group]
        passes *= len(first.pixels)  # for each eye
        steps = sum(len(painter.sigmas(each.strength)) - 1 for each in passes)
        painter.bar = comfy.utils.ProgressBar(steps)
        report.note(_describe(passes, steps, settings))
        announce("\n".join(report.lines), cls.hidden.unique_id)
        results = [
            _repaint_eyes(painter, index, scene, groups)
            for index, (scene, groups) in enumerate(zip(scenes, plans, strict=True))
        ]
        given, returned = map(to_image, painter.first_view or (NO_VIEW, NO_VIEW))
        return io.NodeOutput(image_of(results), given, returned, ui=reported(report))


def _require_marked(masked: list[tuple[Frame, Tensor | None]]) -> None:
    if not any(own is not None and own.max() >= FAINT for _, own in masked):
        raise ValueError(
            "The mask marks nothing, so nothing would change. Paint the part to repaint, in the "
            "viewer or the Mask Editor. With no mask connected, the whole sphere is repainted."
        )


def _masked_frames(
    panorama: Tensor, mask: Tensor | None, report: Report
) -> list[tuple[Frame, Tensor | None]]:
    """Each frame, with what its MASK and the IMAGE's own alpha mark."""
    frames = frames_of(panorama, report=report)
    frames[0].require_sphere("The panorama")
    masks = [None] * len(frames) if mask is None else masks_of(mask, panorama, frames)
    is_alpha_a_mask = has_alpha(panorama, frames)
    pairs = []
    for frame, own in zip(cycle(frames), masks):
        if is_alpha_a_mask:
            own = frame.missing_mask() if own is None else own.maximum(frame.missing_mask())
        pairs.append((frame, own))
    return pairs


def _repaint_eyes(
    painter: Painter, number: int, scene: Scene, groups: list[list[ViewPass]]
) -> Frame:
    """Follow one plan on each eye of the scene that has this `number` in its batch."""
    frame, eyes = scene.frame, []
    device = device_for(frame.pixels[:1], beside_a_model=True)
    offload = on_best_device if device.type == "cpu" else in_place
    for index in range(len(frame.pixels)):
        overlays = Overlays(painter.codec, frame.eye(index).display_values(), number)
        paint = partial(painter.paint, overlays)
        painted = repaint(paint, scene.eye(index, device), groups, offload, painter.show)
        eyes.append(painted.to("cpu"))
    pixels = joined([eye.pixels for eye in eyes])
    missing = joined([eye.missing_mask() for eye in eyes])
    return replace(frame, pixels=pixels).with_missing(missing)


def _describe(passes: list[ViewPass], steps: int, settings: Settings) -> str:
    lines = []
    for number in sorted({each.round for each in passes}):
        own = [each for each in passes if each.round == number]
        views = f"{len(own)} view{'s' * (len(own) > 1)} of {own[0].camera.fov:.0f}°"
        lines.append(f"{views} at strength {own[0].strength:.2g}")
    sampling = f"cfg {settings.cfg:g}, {settings.sampler_name}, {settings.scheduler}"
    return f"{', then '.join(lines) or 'No views'}. {steps} steps in all: {sampling}."
