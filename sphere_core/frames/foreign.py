"""Say what a picture is that came out of code which knows only pixels."""

from collections.abc import Sequence
from dataclasses import replace

from ..filters.colour import has_highlights
from ..geometry import Equirect
from ..runtime.report import Report
from .frame import Encoding, Frame
from .metadata import Metadata
from .projections import FrameProjection, resized
from .recognition import is_grey, looks_like_labels, recognise_layout


def unknown_frame(batch: Sequence[Frame], report: Report) -> Frame:
    """The first frame of a batch of plain pixels, with the encoding and layout that they show."""
    first = batch[0]
    if any(has_highlights(frame.pixels) for frame in batch):
        encoding = Encoding.DISTANCE if is_grey(first.pixels) else Encoding.HDR
        first = replace(first, encoding=encoding).with_metadata(bits=32)
    elif all(looks_like_labels(frame.pixels) for frame in batch):
        first = replace(first, encoding=Encoding.LABELS)
    if first.encoding.is_data:
        report.note(f"The picture looks like {first.encoding.value}, so it is kept exact.")
    return first if first.metadata.packing.faces else recognise_layout(first, report)


def restored(
    frame: Frame,
    projection: FrameProjection | None,
    encoding: Encoding,
    metadata: Metadata,
    report: Report,
) -> Frame:
    """Plain pixels with all that was known of their source, as far as that still fits them."""
    packing = replace(metadata.packing, faces=frame.metadata.packing.faces)
    unpacked = frame.repacked(packing)
    fitted = projection and resized(projection, *unpacked.size)
    metadata = replace(metadata, lookalike="", lineage=frame.metadata.lineage)
    if fitted:
        frame = replace(unpacked, projection=fitted, metadata=replace(metadata, packing=packing))
    else:
        layout = frame if frame.projection or packing.faces else recognise_layout(frame, report)
        is_new_shape = projection is not None or isinstance(layout.projection, Equirect)
        metadata = metadata.without_geometry() if is_new_shape else metadata
        own = layout.metadata
        metadata = replace(metadata, packing=own.packing, lookalike=own.lookalike)
        frame = replace(layout, metadata=metadata)
    if metadata.bits == 32 and frame.pixels.amax() == 1:
        report.doubt(
            "Its values end at exactly 1, so a node of another pack has probably clipped them. "
            "The info wire can't bring those back: leave that node out, or edit through Extract "
            "View and Insert View."
        )
    return with_encoding_of(frame, encoding)


def with_metadata_of(
    frame: Frame, projection: FrameProjection | None, encoding: Encoding, metadata: Metadata
) -> Frame:
    """A frame that knows what it holds, under the metadata of another picture."""
    if type(projection) is not type(frame.projection):
        metadata = metadata.without_geometry()
    own = frame.metadata
    bits = max(own.bits, 8 if encoding.is_data else metadata.bits)
    kept = {"packing": own.packing, "lookalike": own.lookalike, "lineage": own.lineage}
    return replace(frame, metadata=metadata).with_metadata(bits=bits, **kept)


def with_encoding_of(frame: Frame, source: Encoding) -> Frame:
    """A frame with the encoding of its `source`, if its pixels still fit that.

    A model may have painted a depth map or labels, or given a picture real light.
    """
    is_still_depth = source is Encoding.DISTANCE and is_grey(frame.pixels)
    is_still_labels = source is Encoding.LABELS and looks_like_labels(frame.pixels[:1])
    if source.is_light or is_still_depth or is_still_labels:
        return replace(frame, encoding=source)
    if has_highlights(frame.pixels):
        return replace(frame, encoding=Encoding.HDR).with_metadata(bits=32)
    bits = 8 if source.is_data else frame.metadata.bits
    return replace(frame, encoding=Encoding.DISPLAY).with_metadata(bits=bits)
