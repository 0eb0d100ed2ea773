"""The ComfyUI nodes: schemas, and adapters from ComfyUI's objects to plain tensors."""

from comfy_api.latest import ComfyExtension, io

from .asig import loader as asig_loader
from .asig import sampler as asig_sampler
from .asig import spheres
from .edit import balance, each_tile, find_view, hdr, heal, hide, repaint, tiles, upscale
from .files import folder, load, measure, preview, save, tour
from .generate import codec, controls, depth, lora, sizes, wrap_model
from .geometry import (
    camera_path,
    cameras,
    extract_view,
    insert_view,
    level,
    reproject,
    scene,
    stabilise,
    stereo,
)
from .host.routes import add_routes
from .omni import loader, sampler
from .omni import views as viewports
from .training import asig, datasets, omni, review

MODULES = (
    *(load, folder, save, tour, preview, measure),
    *(cameras, camera_path, extract_view, insert_view, reproject, level, stabilise, stereo, scene),
    *(repaint, upscale, tiles, each_tile, find_view, heal, hide, balance, hdr),
    *(wrap_model, codec, depth, controls, sizes, lora),
    *(loader, viewports, sampler),
    *(asig_loader, spheres, asig_sampler),
    *(omni, asig, datasets, review),
)


class OmniPanoExtension(ComfyExtension):
    async def on_load(self) -> None:
        add_routes()

    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        """Each class of `MODULES` that defines a schema."""
        members = (member for module in MODULES for member in vars(module).values())
        classes = dict.fromkeys(member for member in members if isinstance(member, type))
        return [each for each in classes if "define_schema" in vars(each)]
