"""The node that fills a mask with no model."""

from itertools import cycle

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.files.placement import is_moved_by_tags, place_like
from ...sphere_core.frames.frame import Frame
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.heal import Heal
from ..host.frames import frames_of, has_alpha, image_of, masks_of
from ..host.info import Info, info_input
from ..host.losses import comes_from_an_untagged_file, describe_lost_nadir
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
                "tripod, remove tripod, remove object, nadir, zenith, content-aware fill, clone"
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
                info_input(),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
            hidden=[io.Hidden.unique_id],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        mask: Tensor | None = None,
        nadir: float = 15.0,
        info: Info | None = None,
    ) -> io.NodeOutput:
        report = Report()
        frames = frames_of(panorama, info=info, report=report)
        if mask is None and not has_alpha(panorama, frames):
            for line in describe_lost_nadir(cls.hidden.unique_id, frames[0]):
                report.doubt(line)
            healed = run_step(Heal(nadir=nadir), frames, report)
            return io.NodeOutput(image_of(healed), ui=reported(report))
        if mask is not None and comes_from_an_untagged_file(cls.hidden.unique_id, "mask"):
            mask = _placed_like(frames[0], mask, report)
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


def _placed_like(photo: Frame, mask: Tensor, report: Report) -> Tensor:
    """A MASK that was painted on a photograph's file, moved as that file's tags moved it."""
    if mask.numel() > mask.shape[-2:].numel() or not photo.metadata.placement:
        return mask
    drawing = Frame(mask.reshape(1, 1, *mask.shape[-2:]).expand(1, 3, -1, -1).float().cpu())
    if not is_moved_by_tags(drawing, photo):
        return mask
    report.note(
        "The mask was moved by the photograph's 360 tags, as one that was painted on its file. If "
        "it was painted on a levelled copy, pass it through Reproject first."
    )
    return place_like(drawing, photo, Report()).pixels[:, 0].clamp(0, 1)
