"""The node that paints the sphere with a flat model."""

from functools import partial
from typing import Any

import comfy.utils
import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.geometry.coverage import matching_fov
from ...sphere_core.runtime.devices import in_place
from ...sphere_core.seamless.planning import Visit, plan
from ...sphere_core.seamless.repainting import prepare, repaint
from ..generate.wrap_model import unwrapped
from ..host.families import Settings, only_edits, settings_for, usual_size
from ..host.offloading import device_for, on_best_device
from ..host.progress import announce, cancellable, noted
from ..host.sampling import denoise_input, sampling_inputs
from ..host.search import aliases
from ..host.sockets import FAINT, joined, read_masked, to_image, width_input
from ..host.vae import any_codec
from .overlays import Overlays, require_splittable
from .painter import Painter, Prompts

CATEGORY = "omnipano/edit"
NARROWEST, SIZE_STEP = 15.0, 16


class Repaint(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoRepaint",
            display_name="Repaint",
            search_aliases=aliases("360, inpaint, outpaint, tripod, fix poles, add detail"),
            category=CATEGORY,
            description="Repair, inpaint, outpaint or add detail, in ordinary views of the sphere.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Model.Input("model", tooltip="An ordinary checkpoint, with no 360 LoRA."),
                io.Vae.Input("vae", tooltip="The checkpoint's own."),
                io.Conditioning.Input("positive", tooltip="What one view of the horizon shows."),
                io.Conditioning.Input("negative", tooltip="What to steer away from."),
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
                io.Conditioning.Input("sky", optional=True, tooltip="For views that look up."),
                io.Conditioning.Input("ground", optional=True, tooltip="For views that look down."),
                io.Sampler.Input("sampler", optional=True, tooltip="In place of sampler_name."),
                io.Sigmas.Input(
                    "sigmas",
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
            outputs=[io.Image.Output(display_name="panorama")],
        )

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
        pixels, holes = read_masked(panorama, mask)
        if mask is not None and not poles and (holes is None or holes.max() < FAINT):
            raise ValueError(
                "The mask marks nothing, so nothing would change. Paint one, or disconnect it to "
                "repaint the whole sphere."
            )
        pixels, holes = prepare(pixels, holes, width, strength, poles)
        size = view_size or usual_size(model)
        fov = fov or max(NARROWEST, matching_fov(pixels.shape[-1], size))
        if size % SIZE_STEP or fov < NARROWEST:
            raise ValueError(
                f"Use a view_size in steps of {SIZE_STEP}, and a fov of {NARROWEST:g} or more."
            )
        has_reference = any("reference_latents" in extra for _, extra in positive)
        edits = view_as_reference or (only_edits(model) and not has_reference)
        prompts = Prompts(positive, negative, sky, ground, edits)
        settings, codec = settings_for(model, Settings(**chosen), negative), any_codec(vae)
        seeds = torch.Generator().manual_seed(seed)
        painter = Painter(unwrapped(model), codec, prompts, settings, seeds, sampler, sigmas)

        plans = [plan(each, size, fov, strength, rounds, cancellable) for each in holes.split(1)]
        visits = [visit for groups in plans for group in groups for visit in group]
        steps = sum(len(painter.sigmas(visit.strength)) - 1 for visit in visits)
        painter.bar, note = comfy.utils.ProgressBar(steps), _describe(visits, steps, settings)
        announce(note, cls.hidden.unique_id)
        results = []
        for index, groups in enumerate(plans):
            scene, where = pixels[index, None], holes[index, None]
            paint = partial(painter.paint, Overlays(codec, scene, index))
            device = device_for(scene, beside_a_model=True)
            offload = on_best_device if device.type == "cpu" else in_place
            there = scene.to(device), where.to(device)
            results.append(repaint(paint, *there, groups, offload, painter.show).cpu())
        return io.NodeOutput(to_image(joined(results)), ui=noted([note]))


def _describe(visits: list[Visit], steps: int, settings: Settings) -> str:
    lines = []
    for index in sorted({visit.round for visit in visits}):
        own = [visit for visit in visits if visit.round == index]
        views = f"{len(own)} view{'s' * (len(own) > 1)} of {own[0].camera.fov:.0f}°"
        lines.append(f"{views} at strength {own[0].strength:.2g}")
    sampling = f"cfg {settings.cfg:g}, {settings.sampler_name}, {settings.scheduler}"
    return f"{', then '.join(lines) or 'No views'}. {steps} steps in all: {sampling}."
