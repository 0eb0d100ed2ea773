"""Nodes between a screen's range and real light."""

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.expand_hdr import ExpandHDR
from ...sphere_core.steps.tone_map import ToneMap
from ..geometry.cameras import Camera, CameraSocket
from ..host.frames import frames_of, image_of
from ..host.info import Info, info_input, info_output
from ..host.progress import reported
from ..host.search import aliases
from ..host.steps import run_step

CATEGORY = "omnipano/edit"
PLAIN, LOGC3 = "ordinary picture", "LogC3"


def stops_input(name: str, tooltip: str, optional: bool = False) -> io.Input:
    """A change of light, which is none by default."""
    return io.Float.Input(
        name, default=0.0, min=-10.0, max=10.0, step=0.1, optional=optional, tooltip=tooltip
    )


class ToneMapNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoToneMap",
            display_name="Tone Map",
            search_aliases=aliases("HDRI, HDR, exposure, SDR"),
            category=CATEGORY,
            description="Make an ordinary picture of an HDR one, with its windows and sky kept.",
            inputs=[
                io.Image.Input("image", tooltip="A panorama or a view, with light above 1."),
                stops_input("exposure", "Stops brighter than the automatic exposure."),
                io.Float.Input(
                    "compression",
                    default=0.6,
                    min=0.0,
                    max=0.9,
                    step=0.05,
                    tooltip="How far bright regions are brought in. 0 is one curve for all.",
                ),
                info_input(),
            ],
            outputs=[io.Image.Output(display_name="image"), info_output()],
        )

    @classmethod
    def execute(
        cls, image: Tensor, exposure: float, compression: float, info: Info | None = None
    ) -> io.NodeOutput:
        report = Report()
        frames = frames_of(image, "The image", info=info, report=report)
        frames = run_step(ToneMap(exposure, compression), frames, report)
        return io.NodeOutput(image_of(frames), Info.of(frames[0]), ui=reported(report))


class ExpandHDRNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoExpandHDR",
            display_name="Expand HDR",
            search_aliases=aliases("HDRI, environment light, IBL, sun, LogC3"),
            category=CATEGORY,
            description="Make a panorama light a scene: rebuild its highlights and its sun.",
            inputs=[
                io.Image.Input("panorama", tooltip="Level, and equirectangular."),
                io.Combo.Input(
                    "source",
                    options=[PLAIN, LOGC3],
                    tooltip="LogC3 is the flat, grey picture that an HDR LoRA gives.",
                ),
                stops_input("strength", "Stops more light than is guessed."),
                CameraSocket.Input(
                    "sun",
                    optional=True,
                    tooltip="A viewer that looks at the sun, to put one there.",
                ),
                info_input(),
                io.Boolean.Input(
                    "find_sun",
                    default=True,
                    optional=True,
                    tooltip="Look for a sun if none is connected. Turn this off to add none.",
                ),
                stops_input("sun_strength", "Stops more for the sun alone.", optional=True),
            ],
            outputs=[io.Image.Output(display_name="panorama"), info_output()],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        source: str,
        strength: float,
        sun: Camera | None = None,
        info: Info | None = None,
        find_sun: bool = True,
        sun_strength: float = 0.0,
    ) -> io.NodeOutput:
        report = Report()
        frames = frames_of(panorama, info=info, report=report)
        step = ExpandHDR(strength, sun, source == LOGC3, finds_sun=find_sun, sun_stops=sun_strength)
        frames = run_step(step, frames, report)
        return io.NodeOutput(image_of(frames), Info.of(frames[0]), ui=reported(report))
