"""Put one picture on every frame of a clip."""

from dataclasses import dataclass, replace

from ..filters.video_curves import to_hdr_video
from ..runtime.report import Report
from ..views.edits.insertion import Insertion
from ..views.frame_insertion import Overlay, insert_view
from .decal import Decal
from .step import Source, Transform, key_frame


@dataclass(frozen=True)
class Logo:
    """An `overlay` that replaces what it covers, as its `insertion` says."""

    insertion: Insertion
    overlay: Overlay

    def fit(self, frames: Source, report: Report) -> Transform:
        """Composite it once. On an HDR video, its white is that of paper."""
        frame = key_frame(frames).in_floats()
        frame.require_sphere("The panorama")
        overlay = self.overlay
        if transfer := frame.metadata.hdr_transfer:
            overlay = overlay._replace(picture=to_hdr_video(overlay.picture, transfer))
        insertion = replace(self.insertion, report=report)
        result, opacity = insert_view(insertion, overlay, frame, frame, report)
        return Decal.between(frame, result, opacity).over
