"""Make an omnidirectional stereo pair from a panorama and its depth."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ..choices import BOTH_EYES, USUAL_IPD, WIDEST_IPD
from ..frames.frame import Frame
from ..frames.packing import Packing
from ..runtime.memory import zeros
from ..runtime.report import Report
from .scene.building import ALONG_ROWS, build_scene, require_mono_picture
from .scene.eyes import STEREO_FADE, draw_eye
from .scene.facets import latitudes
from .scene.layers import LayeredScene
from .scene.scale import DepthMap
from .step import Source, Transform

LAYOUTS = tuple(BOTH_EYES)
NEAR_SHARE = 0.01  # of the stereo part of the sphere, that counts as its nearest things
SAMPLE_STRIDE = 8  # pixels between those from which that share is taken
NEARLY_FLAT = 400  # times the distance between the eyes: under 2 px of disparity at 4096 wide
COMFORTABLE = 10  # times the distance between the eyes: anything nearer is hard to fuse


class StereoPair(NamedTuple):
    """A stereo `frame`, and a mask (2, 1, H, W) of what was `filled` in each eye."""

    frame: Frame
    filled: Tensor


@dataclass(frozen=True)
class Stereo:
    """Two eyes, `ipd` millimetres apart. `camera_height` is in metres, or 0 if it is unknown."""

    depth: DepthMap
    ipd: float = USUAL_IPD
    layout: str = LAYOUTS[0]
    camera_height: float = 0

    def __post_init__(self) -> None:
        if not 1 <= self.ipd <= WIDEST_IPD:
            raise ValueError(
                f"Two eyes can't be {self.ipd:g} mm apart. Give 1 to {WIDEST_IPD:g} millimetres: "
                f"a person's are about {USUAL_IPD:g}."
            )

    def fit(self, frames: Source, report: Report) -> Transform:
        """Check the first frame. Each frame's scene is built when its pair is drawn."""
        require_mono_picture(frames[0])
        return lambda frame: self.pair(self.scene(frame, report), report).frame

    def scene(self, frame: Frame, report: Report) -> LayeredScene:
        """The scene of a panorama, with as much background as these eyes can see."""
        return build_scene(frame, self.depth, report, self._offset, self.camera_height, ALONG_ROWS)

    def pair(self, scene: LayeredScene, report: Report) -> StereoPair:
        """Draw both eyes, on the scene's device."""
        picture = scene.planes
        planes = zeros((2, *picture.shape[1:]), picture)
        filled = zeros((2, 1, *picture.shape[2:]), scene.inverse)
        for eye, side in enumerate((-1, 1)):
            draw_eye(scene, side * self._offset, planes[eye], filled[eye, 0])
        self._report(scene, float(filled.mean()), report)
        frame = scene.frame_of(planes)
        packing = Packing(self.layout)
        return StereoPair(frame.with_metadata(packing=packing, placement={}), filled)

    @property
    def _offset(self) -> float:
        """The metres from the camera to each eye."""
        return self.ipd / 1000 / 2

    def _report(self, scene: LayeredScene, filled_share: float, report: Report) -> None:
        is_stereo = latitudes(len(scene.inverse), scene.inverse).abs().rad2deg() < STEREO_FADE[0]
        rows = scene.inverse[is_stereo[:, 0]]
        samples = rows[::SAMPLE_STRIDE, ::SAMPLE_STRIDE].flatten()
        nearest = 1 / max(float(torch.quantile(samples, 1 - NEAR_SHARE)), 1e-6)
        report.note(
            f"The eyes are {self.ipd:g} mm apart, and the nearest things {nearest:,.1f} m away. "
            f"{filled_share:.1%} of the pair was hidden, and is filled."
        )
        if nearest < COMFORTABLE * self.ipd / 1000:
            report.doubt(
                "Things so near are hard to look at in a headset. Bring the eyes closer together, "
                "or check the camera's height."
            )
        if nearest > NEARLY_FLAT * self.ipd / 1000:
            report.doubt(
                "Everything is so far that the pair is nearly flat. Check that the camera's height "
                "is in metres, or move the eyes further apart."
            )
