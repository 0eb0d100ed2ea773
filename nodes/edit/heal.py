"""The node that fills a mask with no model."""

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.geometry import Equirect
from ...sphere_core.steps.heal import heal, nadir_mask
from ..host.progress import progress
from ..host.search import aliases
from ..host.sockets import joined, read_masked, to_image


class Heal(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoHeal",
            display_name="Heal",
            search_aliases=aliases(
                "tripod, remove tripod, nadir, zenith, content-aware fill, clone"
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
                    tooltip="With no mask: fill all within these degrees of straight down.",
                ),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def execute(
        cls, panorama: Tensor, mask: Tensor | None = None, nadir: float = 15.0
    ) -> io.NodeOutput:
        pixels, holes = read_masked(panorama, mask, alpha=mask is None)
        if mask is not None and (holes is None or not holes.any()):
            raise ValueError(
                "The mask is empty. Paint what to fill, or disconnect it for the nadir."
            )
        if holes is None:
            holes = nadir_mask(Equirect.of(pixels), nadir).expand(len(pixels), -1, -1, -1)
        pairs = [*zip(pixels.split(1), holes.split(1), strict=True)]
        return io.NodeOutput(to_image(joined([heal(*pair) for pair in progress(pairs)])))
