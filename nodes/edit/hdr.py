"""Nodes between a screen's range and real light."""

from dataclasses import replace

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.files.info import Info
from ...sphere_core.filters.colour import from_logc3, hdr_to_display
from ...sphere_core.steps.expand_hdr import add_sun, expand, remark_on
from ...sphere_core.steps.tone_map import tone_map
from ..geometry.cameras import Camera, CameraSocket
from ..host.info import info_input, info_of, info_output, paired
from ..host.progress import noted, progress
from ..host.search import aliases
from ..host.sockets import from_panorama, joined, read_masked, to_image

CATEGORY = "omnipano/edit"
PLAIN, LOGC3 = "ordinary picture", "LogC3"


def _stops_input(name: str, tooltip: str) -> io.Input:
    return io.Float.Input(name, default=0.0, min=-10.0, max=10.0, step=0.1, tooltip=tooltip)


class ToneMap(io.ComfyNode):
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
                _stops_input("exposure", "Stops brighter than the automatic exposure."),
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
        pixels, _ = read_masked(image, None, "The image", sphere=False, alpha=False)
        shown = joined(
            [tone_map(each, exposure, compression) for each in progress(pixels.split(1))]
        )
        info = replace(info_of(image, info), bits=8)
        return io.NodeOutput(paired(to_image(shown), info), info)


class ExpandHDR(io.ComfyNode):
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
                _stops_input("strength", "Stops more light than is guessed."),
                CameraSocket.Input(
                    "sun",
                    optional=True,
                    tooltip="A viewer that looks at the sun, to put one there.",
                ),
                info_input(),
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
    ) -> io.NodeOutput:
        pixels = from_panorama(panorama, "The panorama")
        info = replace(info_of(panorama, info), bits=32)
        if source == LOGC3:
            expanded, notes = hdr_to_display(from_logc3(pixels.clamp(0, 1)).clamp_(min=0)), []
            if sun:
                for picture in expanded.split(1):
                    add_sun(picture, sun, strength)
        else:
            results = [expand(each, strength, sun) for each in progress(pixels.split(1))]
            expanded = joined([picture for picture, _ in results])
            notes = [remark_on(found) for _, found in results]
        return io.NodeOutput(paired(to_image(expanded), info), info, ui=noted(notes))
