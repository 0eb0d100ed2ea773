"""The node that makes a stereo pair from a panorama and its depth."""

from dataclasses import replace

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import AUTO, BOTH_EYES, USUAL_IPD, WIDEST_IPD
from ...sphere_core.runtime.limits import require_room
from ...sphere_core.runtime.report import Report
from ..host.depths import Depth, depth_input, scale_inputs, with_depths
from ..host.frames import frames_of, image_of, painted_mask_of
from ..host.info import Info, info_input, info_output
from ..host.offloading import device_for
from ..host.progress import progress, reported
from ..host.search import aliases
from .cameras import CATEGORY


class StereoNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoStereo",
            display_name="Stereo",
            search_aliases=aliases("VR, headset, 3D, ODS, over-under, side by side, Quest, depth"),
            category=CATEGORY,
            description="Make a stereo pair for a headset from a panorama and its depth.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1, and level."),
                depth_input(),
                io.Combo.Input(
                    "layout",
                    options=list(BOTH_EYES),
                    tooltip="The left eye is on top, or on the left. Most players expect top.",
                ),
                io.Float.Input(
                    "ipd",
                    default=USUAL_IPD,
                    min=1.0,
                    max=WIDEST_IPD,
                    step=1.0,
                    tooltip="Millimetres between the eyes. More makes the scene look smaller.",
                ),
                *scale_inputs(),
                info_input(),
            ],
            outputs=[
                io.Image.Output(display_name="pair"),
                io.Mask.Output(
                    display_name="filled",
                    tooltip="1 where an eye sees what the panorama hid. Repaint can redraw it.",
                ),
                info_output(),
            ],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        depth: Depth,
        layout: str,
        ipd: float,
        camera_height: float = 0,
        depth_kind: str = AUTO,
        info: Info | None = None,
    ) -> io.NodeOutput:
        from ...sphere_core.steps.stereo import Stereo

        report, pairs, marks = Report(), [], []
        frames = frames_of(panorama, info=info, report=report)
        require_room(2 * len(frames), *frames[0].size)
        for frame, depth_map in progress(with_depths(frames, depth, depth_kind)):
            step = Stereo(depth_map, ipd, layout, camera_height)
            scene = step.scene(frame, report).to(device_for(frame.pixels))
            pair, filled = step.pair(scene, report)
            pairs.append(pair.to("cpu"))
            marks.append(replace(pairs[-1], missing=filled.cpu()))
        outputs = image_of(pairs), painted_mask_of(marks), Info.of(pairs[0])
        return io.NodeOutput(*outputs, ui=reported(report))
