"""The node that puts a flat picture onto a panorama."""

from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.frames.frame import Frame
from ...sphere_core.geometry import Chart
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.logo import Logo
from ...sphere_core.views.edits.edit import Kind
from ...sphere_core.views.edits.insertion import Insertion, usual_kind
from ...sphere_core.views.frame_insertion import Overlay, empty_frame, insert_view, over_support
from ..host.clip_masks import on_the_camera
from ..host.frames import frames_of, image_of, mask_of
from ..host.info import Info, info_input
from ..host.progress import cancellable, reported
from ..host.search import aliases
from ..host.sockets import joined, match_batches, read_masked, width_input, with_mask
from ..host.transparency import file_transparency
from ..host.videos import LazyVideo, Video, clip_of, matched_input, matched_output
from .cameras import CATEGORY, Camera, CameraSocket, are_one_edit, require_unmoved

REDRAWN = "photo that a model redrew"
KINDS = {
    "auto": None,
    "any edit": Kind.OTHER,
    "light": Kind.LIGHT,
    "object": Kind.OBJECT,
    "photo or logo": Kind.REPLACE,
    REDRAWN: Kind.RETOUCH,
}


class InsertView(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoInsertView",
            display_name="Insert View",
            search_aliases=aliases("paste, logo, watermark, nadir patch, tripod, composite"),
            category=CATEGORY,
            description="Put an edited view back, or place a photo or logo on the sphere.",
            inputs=[
                io.Image.Input("view", tooltip="At any resolution."),
                CameraSocket.Input("camera", tooltip="The one that the view was taken with."),
                io.Int.Input(
                    "feather",
                    default=8,
                    min=0,
                    max=1024,
                    advanced=True,
                    tooltip="Camera pixels over which the edges of the view and mask fade inwards.",
                ),
                io.Boolean.Input(
                    "match_tone",
                    default=False,
                    advanced=True,
                    tooltip="Shift the view's colours to meet the panorama's at the border.",
                ),
                width_input("Of the empty sphere, with no panorama. 0 keeps the photo's detail."),
                matched_input(
                    "panorama", "Without it, an empty sphere. A VIDEO takes a logo.", True
                ),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="The part of the view to use. Without it, whatever was edited.",
                ),
                io.Mask.Input(
                    "transparency",
                    optional=True,
                    tooltip="For a logo or photo: its mask from Load.",
                ),
                io.Mask.Input(
                    "missing", optional=True, tooltip="The panorama's holes, to add another photo."
                ),
                io.Combo.Input(
                    "kind",
                    options=list(KINDS),
                    optional=True,
                    tooltip="What the view is. auto is a photo if it has transparency, no "
                    "panorama, or `missing` and no mask. Otherwise it is any edit.",
                ),
                io.Boolean.Input(
                    "follow_nadir",
                    default=True,
                    optional=True,
                    advanced=True,
                    tooltip="A logo that is aimed straight down goes where the tripod is, even "
                    "after the panorama was levelled.",
                ),
                info_input(),
            ],
            outputs=[
                matched_output("panorama", is_output_list=True),
                io.Mask.Output(
                    display_name="missing",
                    is_output_list=True,
                    tooltip="1 where the sphere is still empty.",
                ),
                io.Mask.Output(
                    display_name="changed",
                    is_output_list=True,
                    tooltip="Where it is 0, no pixel changed.",
                ),
            ],
            is_input_list=True,
        )

    @classmethod
    def execute(cls, **lists: list[Any]) -> io.NodeOutput:
        """Lists are taken item by item, but the views of one Find View all go into one panorama."""
        require_unmoved(lists["camera"])
        report = Report()
        count, results = max(map(len, lists.values())), list[tuple[Any, Tensor, Tensor]]()
        chained = are_one_edit(lists["camera"]) and len(lists.get("panorama", ())) == 1
        for index in range(count):
            inputs = {name: values[min(index, len(values) - 1)] for name, values in lists.items()}
            insert = _insert_logo if isinstance(inputs.get("panorama"), Video) else _insert
            if chained and results:
                panorama, missing, changed = results.pop()
                inputs |= {"source": inputs["panorama"], "panorama": panorama}
                inputs |= {"missing": missing} if "missing" in inputs else {}
                panorama, missing, own = insert(report, **inputs)
                results.append((panorama, missing, changed.maximum(own)))
            else:
                results.append(insert(report, **inputs))
        return io.NodeOutput(*map(list, zip(*results, strict=True)), ui=reported(report))


def _insert(
    report: Report,
    view: Tensor,
    camera: Camera,
    feather: int,
    match_tone: bool,
    width: int,
    panorama: Tensor | None = None,
    mask: Tensor | None = None,
    transparency: Tensor | None = None,
    missing: Tensor | None = None,
    kind: str = "auto",
    follow_nadir: bool = True,
    info: Info | None = None,
    source: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The panorama, its missing parts and what changed, for one item of the node's lists."""
    frames = (
        [] if panorama is None else frames_of(panorama, missing=missing, info=info, report=report)
    )
    given = frames_of(view, "The view")
    may_be_a_logo = KINDS[kind] is Kind.REPLACE or (kind == "auto" and mask is None)
    colour, clear = _read_view(view, given, transparency, frames, may_be_a_logo, report)
    is_photo = transparency is not None or clear is not None
    chosen = KINDS[kind] or usual_kind(is_photo, panorama, missing, mask)
    frames = frames or [empty_frame(given[0], camera, chosen, width)]
    frames[0].require_sphere("The panorama")
    originals = frames if source is None else frames_of(source, info=info)
    parts = {
        "view": colour,
        "panorama": torch.empty(len(frames)),  # only its length is matched
        "mask": _mask_of_view(mask, colour, camera, chosen),
        "transparency": clear,
    }
    batches = match_batches({name: part for name, part in parts.items() if part is not None})
    results, changes = [], []
    for index in cancellable(range(len(batches["view"]))):
        own = {name: batch[index, None] for name, batch in batches.items()}
        frame, original = frames[index % len(frames)], originals[index % len(originals)]
        is_logo = follow_nadir and chosen is Kind.REPLACE
        aim = over_support(camera, frame, report) if is_logo else camera
        overlay = Overlay(own["view"], own.get("mask"), own.get("transparency"))
        insertion = Insertion(aim, chosen, feather, match_tone, report)
        result, changed = insert_view(insertion, overlay, frame, original, report)
        results.append(result)
        changes.append(result.metadata.packing.pack(changed))
    return image_of(results), mask_of(results), joined(changes)[:, 0]


def _insert_logo(
    report: Report,
    view: Tensor,
    camera: Camera,
    feather: int,
    match_tone: bool,
    panorama: Video,
    mask: Tensor | None = None,
    transparency: Tensor | None = None,
    kind: str = "auto",
    follow_nadir: bool = True,
    info: Info | None = None,
    **_: object,
) -> tuple[Video, Tensor, Tensor]:
    """`_insert` for a VIDEO. A nadir logo goes on before its turns, to stay on the support."""
    if KINDS[kind] not in (None, Kind.REPLACE) or len(view) > 1:
        raise ValueError(
            'A VIDEO takes one picture, of the kind "photo or logo". To edit each of its frames, '
            "pass it through Get Video Components first."
        )
    clip = clip_of(panorama, report, info=info)
    given = frames_of(view, "The view")
    colour, clear = _read_view(view, given, transparency, [], True, report)
    overlay = Overlay(colour, _mask_of_view(mask, colour, camera, Kind.REPLACE), clear)
    is_on_support = follow_nadir and camera.pitch == -90
    aim: Chart = camera
    if is_on_support:
        aim = clip.turn_at(0).unmount(over_support(camera, clip[0], report))
    step = Logo(Insertion(aim, Kind.REPLACE, feather, match_tone), overlay)
    decal = step.fit(on_the_camera(clip) if is_on_support else clip, report)
    result = clip.retouched(decal) if is_on_support else clip.then(decal)
    before, after = clip[0], result[0]
    changed = (before.pixels != after.pixels).any(1, keepdim=True).float()
    return LazyVideo(result), mask_of([after]), after.metadata.packing.pack(changed)[:, 0]


def _read_view(
    view: Tensor,
    given: list[Frame],
    transparency: Tensor | None,
    panoramas: list[Frame],
    may_be_a_logo: bool,
    report: Report,
) -> tuple[Tensor, Tensor | None]:
    """A view's colour, and its transparency: the wired one, its own, or else its file's."""
    colour, clear = read_masked(view, transparency, "The view", sphere=False)
    is_own_view = bool(panoramas) and given[0].metadata.lineage is panoramas[0].metadata.lineage
    if clear is None and given[0].missing is not None and not is_own_view:
        clear = mask_of(given)[:, None]
    if may_be_a_logo and transparency is None and clear is None:
        clear = file_transparency(colour, report)
    return colour, clear


def _mask_of_view(mask: Tensor | None, view: Tensor, camera: Camera, kind: Kind) -> Tensor | None:
    """A mask from Extract View keeps the camera's shape, even if an editor cropped the view."""
    has_camera_size = mask is not None and mask.shape[-2:] == (camera.height, camera.width)
    if has_camera_size and kind is not Kind.REPLACE:
        view = torch.empty(()).expand(len(view), 1, camera.height, camera.width)
    return with_mask(view, mask)[1]
