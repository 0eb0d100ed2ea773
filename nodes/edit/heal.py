"""The node that fills a mask with no model."""

from dataclasses import replace
from itertools import cycle
from typing import cast

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.files.placement import is_moved_by_tags, place_like
from ...sphere_core.files.video.footage import Recording
from ...sphere_core.filters.spatial import scale
from ...sphere_core.frames.frame import Frame
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.clip import Clip
from ...sphere_core.steps.heal import Heal
from ...sphere_core.steps.remove_support import Removal, RemoveSupport, union_of
from ...sphere_core.steps.step import Transform, key_frame
from ..host.clip_masks import on_the_camera, turned_mask, unturned_mask
from ..host.frames import frames_of, has_alpha, image_of, masks_of, painted_mask_of
from ..host.info import Info, info_input
from ..host.losses import comes_from_an_untagged_file, describe_lost_nadir
from ..host.progress import progress, reported
from ..host.search import aliases
from ..host.steps import fit_each, run_step
from ..host.videos import LazyVideo, Video, clip_of, matched_input, matched_output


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
                matched_input("panorama", "Equirectangular, 2:1. Or a VIDEO."),
                io.Mask.Input(
                    "mask", optional=True, tooltip="What to fill. Without it, the camera's support."
                ),
                io.Float.Input(
                    "nadir",
                    default=15.0,
                    min=1.0,
                    max=60.0,
                    step=0.5,
                    optional=True,
                    tooltip="With no mask, and find_support off: fill all within these degrees "
                    "of the camera's nadir.",
                ),
                info_input(),
                io.Boolean.Input(
                    "find_support",
                    default=True,
                    optional=True,
                    tooltip="With no mask: find the tripod, pole or hand and its thin shadow, and "
                    "fill only those. A clean nadir stays as it is.",
                ),
                io.Mask.Input("avoid", optional=True, tooltip="What never to copy from."),
            ],
            outputs=[
                matched_output("panorama"),
                io.Mask.Output(
                    display_name="filled",
                    tooltip="What it set out to fill, for Repaint or for a depth map.",
                ),
            ],
            hidden=[io.Hidden.unique_id],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor | Video,
        mask: Tensor | None = None,
        nadir: float = 15.0,
        info: Info | None = None,
        find_support: bool = False,  # A prompt that doesn't name it asks for the disc of `nadir`.
        avoid: Tensor | None = None,
    ) -> io.NodeOutput:
        report, node_id = Report(), cls.hidden.unique_id
        radius = None if find_support else nadir
        if not isinstance(panorama, Tensor):
            clip = clip_of(panorama, report, info=info)
            return io.NodeOutput(
                *_heal_clip(clip, mask, avoid, radius, report), ui=reported(report)
            )
        frames = frames_of(panorama, info=info, report=report)

        def planes_of(name: str, wired: Tensor) -> list[Tensor | None]:
            if comes_from_an_untagged_file(node_id, name):
                wired = _placed_like(frames[0], wired, report)
            return masks_of(wired, panorama, frames)

        avoided = None if avoid is None else union_of(*planes_of("avoid", avoid))
        if mask is None and not has_alpha(panorama, frames):
            for line in describe_lost_nadir(node_id, frames[0]):
                report.doubt(line)
            step = RemoveSupport(radius, avoid=avoided)
            removals = cast(list[Removal], list(fit_each(step, frames, report)))
            healed = [removal(frame) for removal, frame in zip(removals, frames, strict=True)]
            masks = [removal.mask for removal in removals]
        else:
            masks = [f.missing for f in frames] if mask is None else planes_of("mask", mask)
            is_shared = mask is not None and mask.numel() == mask.shape[-2:].numel()
            healed = _heal_masks(frames, masks, is_shared, avoided, report)
        return io.NodeOutput(image_of(healed), _filled(healed, masks), ui=reported(report))


def _heal_masks(
    frames: list[Frame],
    masks: list[Tensor | None],
    is_shared: bool,
    avoid: Tensor | None,
    report: Report,
) -> list[Frame]:
    """Each frame with its mask filled. A clip whose frames share one mask shares its patches."""
    _require_marked(masks)
    if is_shared:
        return run_step(Heal(masks[0], avoid=avoid), frames, report)
    pairs = progress([*zip(cycle(frames), masks)])
    return [Heal(own, avoid=avoid).fit([frame], report)(frame) for frame, own in pairs]


def _heal_clip(
    clip: Clip[Recording],
    mask: Tensor | None,
    avoid: Tensor | None,
    radius: float | None,
    report: Report,
) -> tuple[LazyVideo, Tensor]:
    """Heal a clip before its turns, where what moves with the camera lies still."""
    frame = key_frame(clip)
    frame.require_sphere("The video to heal")
    unturned = on_the_camera(clip)
    filled, avoided = (
        None if wired is None else unturned_mask(wired, clip, report) for wired in (mask, avoid)
    )
    if mask is None:
        transform: Transform = RemoveSupport(radius, avoid=avoided).fit(unturned, report)
        filled = cast(Removal, transform).mask
    else:
        _require_marked([filled])
        transform = Heal(filled, avoid=avoided).fit(unturned, report)
    if len(unturned.stages) < len(clip.stages):
        report.note("The fill moves with the camera. Its angles are those before any turn.")
    if filled is not None:
        on_first_frame = turned_mask(filled[: len(frame.pixels)], clip.turn_at(0))
        filled = scale(on_first_frame, frame.pixels.shape[-2:])
    return LazyVideo(clip.retouched(transform)), _filled([frame], [filled])


def _require_marked(masks: list[Tensor | None]) -> None:
    if not any(own is not None and own.any() for own in masks):
        raise ValueError("The mask is empty. Paint what to fill, or disconnect it for the nadir.")


def _filled(frames: list[Frame], masks: list[Tensor | None]) -> Tensor:
    """The masks (eyes or 1, 1, H, W) of some frames as one MASK."""
    marked = [
        replace(frame, missing=None if own is None else own.expand(len(frame.pixels), -1, -1, -1))
        for frame, own in zip(frames, masks, strict=True)
    ]
    return painted_mask_of(marked)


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
