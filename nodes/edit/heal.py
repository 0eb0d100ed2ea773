"""The node that fills a mask with no model."""

from itertools import cycle

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.heal import Heal
from ..host.frames import frames_of, image_of, masks_of
from ..host.progress import progress, reported
from ..host.search import aliases
from ..host.steps import run_step


class HealNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoHeal",
            display_name="Heal",
            search_aliases=aliases(
                "tripod, remove tripod, nadir, zenith, content-aware fill, clone"
            ),
            category="omnipano/edit",
            description="Fill a tripod, a shadow or a missing pole from the surface around it.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Mask.Input(
                    "mask", optional=True, tooltip="What to fill. Without it, the nadir."
                ),
                io.Float.Input(
                    "nadir",
                    default=15.0,
                    min=1.0,
                    max=60.0,
                    step=0.5,
                    optional=True,
                    tooltip="With no mask: fill all within these degrees of the camera's nadir.",
                ),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def execute(
        cls, panorama: Tensor, mask: Tensor | None = None, nadir: float = 15.0
    ) -> io.NodeOutput:
        report = Report()
        frames = frames_of(panorama, report=report)
        has_alpha = panorama.shape[-1] == 4 and any(f.missing is not None for f in frames)
        if mask is None and not has_alpha:
            healed = run_step(Heal(nadir=nadir), frames, report)
            return io.NodeOutput(image_of(healed), ui=reported(report))
        masks = [f.missing for f in frames] if mask is None else masks_of(mask, panorama, frames)
        if not any(own is not None and own.any() for own in masks):
            raise ValueError(
                "The mask is empty. Paint what to fill, or disconnect it for the nadir."
            )
        if mask is not None and mask.numel() == mask.shape[-2:].numel():  # one for all frames
            healed = run_step(Heal(masks[0]), frames, report)
        else:
            pairs = progress([*zip(cycle(frames), masks)])
            healed = [Heal(own).fit([frame], report)(frame) for frame, own in pairs]
        return io.NodeOutput(image_of(healed), ui=reported(report))
