"""Put a picture on the sphere, where its 360 tags say that it lies."""

from dataclasses import replace

from ..frames.frame import Frame
from ..frames.packing import Packing
from ..frames.recognition import recognise_layout
from ..frames.warping import warp_frame
from ..geometry import Cylindrical, Equirect
from ..geometry.equirect import is_two_to_one
from ..geometry.projection import NO_TILT, Aimed
from ..runtime.limits import require_size
from ..runtime.report import Report
from .gpano import STEREO_MODE, Crop, find_crop, find_cylinder, find_eyes, find_view, tagged_tilt
from .samples import on_canvas


def place(frame: Frame, report: Report) -> Frame:
    """Level a frame as it was read, and place it on the whole sphere, if its tags ask for that.

    Tags that don't describe this picture are dropped, and its layout is then told from its looks.
    """
    frame = with_tagged_eyes(frame)
    tags = frame.metadata.placement
    if not (find_crop(tags, *frame.size) or find_cylinder(tags, *frame.size)):
        frame = recognise_layout(frame, report)
    source: Equirect | Cylindrical
    if crop := find_crop(tags, *frame.size):
        frame = _on_sphere(frame, crop)
        source, rows = Equirect(*frame.size), (crop.full_width + 1) // 2
    elif cylinder := find_cylinder(tags, *frame.size):
        source, rows = cylinder, round(cylinder.width * 180 / cylinder.fov)
    else:
        return frame.with_metadata(placement={})
    pitch, roll = tagged_tilt(tags)
    pose, is_tilted = Aimed(pitch=pitch, roll=roll), max(abs(pitch), abs(roll)) > NO_TILT
    if is_tilted or isinstance(source, Cylindrical) or not is_two_to_one(*frame.size):
        _require_room_for(frame, 2 * rows, rows)
        frame = warp_frame(frame, pose.mount(source), Equirect(2 * rows, rows))
    if is_tilted:
        report.note(f"Levelled by its pose tags: pitch {pitch:.1f}°, roll {roll:.1f}°.")
        camera = pose.mount(frame.metadata.camera or Aimed())
        frame = frame.with_metadata(camera=camera, is_level=True)
    frame = frame.with_metadata(view=find_view(tags), lookalike="")
    return replace(frame, projection=Equirect(*frame.size))


def is_moved_by_tags(drawing: Frame, photo: Frame) -> bool:
    """Whether a photo's tags fit a picture of this shape, and turn it or put it on a larger one."""
    tags, size = photo.metadata.placement, drawing.size
    crop = find_crop(tags, *size)
    if crop is None:
        return find_cylinder(tags, *size) is not None
    return max(map(abs, tagged_tilt(tags))) > NO_TILT or not is_two_to_one(*size)


def place_like(drawing: Frame, photo: Frame, report: Report) -> Frame:
    """Place an untagged mask or map as the `photo` was, on whose file it was drawn."""
    if photo.is_stereo and not is_two_to_one(*drawing.size):
        drawing = drawing.repacked(photo.metadata.packing)
    tags = drawing.metadata.placement or photo.metadata.placement
    return place(drawing.with_metadata(placement=tags), report)


def with_tagged_eyes(frame: Frame) -> Frame:
    """A frame as it was read, split into the two eyes that its tags declare, if they do."""
    tags = dict(frame.metadata.placement)
    eyes = find_eyes(tags.pop(STEREO_MODE, ""))
    return (frame.repacked(Packing(eyes)) if eyes else frame).with_metadata(placement=tags)


def _on_sphere(frame: Frame, crop: Crop) -> Frame:
    """Copy the pixels to their place on an empty sphere, across the seam if need be."""
    _require_room_for(frame, crop.full_width, crop.full_height)
    placed = on_canvas(frame, 0, crop.top, crop.full_width, crop.full_height)
    return placed.map_planes(lambda planes: planes.roll(crop.left, -1)) if crop.left else placed


def _require_room_for(frame: Frame, width: int, height: int) -> None:
    name = f"The sphere that {frame.metadata.name} is tagged as a part of"
    require_size(width, height, name, "Scale it down first, or remove its 360 tags.")
