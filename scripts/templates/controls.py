"""The controls of a template that samples, and the passes that follow them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .graph import Graph, Node, Output
from .models import Stack

SEEDS = "Each Run draws a new seed."
DRAFTS = (
    f"{SEEDS} Turn on **draft** for a quick look. When you like one, press **finish with the last "
    "seed**, at the same `width`."
)
SIZES = ("width", "first_width", "first_height", "view_size")


class Widths(NamedTuple):
    """The `usual` width, the widest that the model draws whole, and any limit of the graph's."""

    usual: int
    native: int
    most: int | None = None


@dataclass(frozen=True)
class ControlNodes:
    """Panorama Controls, Panorama Sizes and Read Controls. `run["seed"]` is an output of theirs."""

    controls: Node
    sizes: Node
    numbers: Node

    def __getitem__(self, name: str) -> Output:
        return self.sizes[name] if name in SIZES else self.numbers[name]

    @property
    def first_size(self) -> dict[str, Output]:
        return {"width": self["first_width"], "height": self["first_height"]}

    @property
    def view_size(self) -> dict[str, Output]:
        return {"width": self["first_width"], "height": self["first_width"]}


def sized(g: Graph, panel: Node, widths: Widths) -> ControlNodes:
    """Apply Panorama Controls in this subgraph, with a width on its face."""
    limits = {"native_width": widths.native, "max_width": widths.most}
    sizes = g.expose(g.ours(0, "Sizes", width=widths.usual, **limits), "width")
    return ControlNodes(panel, sizes, g.ours(0, "ReadControls", controls=panel, width=sizes))


def controls(g: Graph, title: str, widths: Widths, steps: int = 1) -> ControlNodes:
    """Start the group of controls, and in it the subgraph that they govern."""
    g.group("Controls")
    panel = g.ours(0, "Controls", steps=steps)
    panel.after_run = "randomize"
    g.subgraph(title, adjoins=True)
    return sized(g, panel, widths)


def controlled(
    g: Graph, title: str, load: Callable[[Graph], Stack], widths: Widths
) -> tuple[ControlNodes, Stack]:
    """Start the controls, at a model's own steps, and a subgraph with that model's loaders."""
    run, stack = controls(g, title, widths), load(g)
    run.controls.inputs["steps"] = stack.settings["steps"]
    g.column()
    return run, stack


def schedule(g: Graph, run: ControlNodes, stack: Stack, size: dict | None = None) -> Node:
    """The sigmas of a first pass. FLUX.2's depend on the picture's `size`."""
    if stack.is_flux_2 and size:
        whole = g.stock(0, "Flux2Scheduler", steps=run["steps"], **size)
    else:
        inputs = {"scheduler": stack.settings["scheduler"], "steps": run["steps"]}
        whole = g.stock(0, "BasicScheduler", model=stack.model, **inputs)
    return g.ours(0, "DraftSigmas", controls=run.controls, sigmas=whole)


def sample(
    g: Graph, run: ControlNodes, stack: Stack, texts: dict, size: dict, empty: Node | None = None
) -> Node:
    """The latent of a new picture. A video's node makes its own `empty` latent."""
    inputs = {
        "latent_image": empty or g.stock(0, stack.empty, **size),
        "sigmas": schedule(g, run, stack, size),
        "sampler": g.stock(0, "KSamplerSelect", sampler_name=stack.settings["sampler_name"]),
        "noise_seed": run["seed"],
        "cfg": stack.settings["cfg"],
    }
    g.column()
    return g.stock(0, "SamplerCustom", "First pass", model=stack.model, **texts, **inputs)


def sample_wrapped(g: Graph, run: ControlNodes, stack: Stack, texts: dict) -> Node:
    """A panorama whose sides meet."""
    wrapped = stack._replace(model=g.ours(0, "WrapModel", model=stack.model))
    latent = sample(g, run, wrapped, texts, run.first_size)
    return g.ours(0, "WrapDecode", latent=latent, vae=stack.vae)


def repainted(
    g: Graph, run: ControlNodes, stack: Stack, panorama: Node, texts: dict, **inputs: object
) -> Node:
    """Repaint, with the stack's model as it is, and no 360 LoRA."""
    settings = {"steps": run["steps"], "seed": run["seed"], "cfg": stack.settings["cfg"]}
    models = {"model": stack.model, "vae": stack.vae}
    return g.ours(0, "Repaint", panorama=panorama, **models, **texts, **settings, **inputs)


def painted_anew(
    g: Graph, run: ControlNodes, stack: Stack, panorama: Node, texts: dict, **inputs: object
) -> Node:
    """Repaint at strength 1, as a first pass."""
    sigmas = schedule(g, run, stack)
    return repainted(g, run, stack, panorama, texts, strength=1, sigmas=sigmas, **inputs)


def sampling(run: ControlNodes, stack: Stack) -> dict:
    """KSampler's settings, with the steps and the seed of the controls."""
    return stack.settings | {"steps": run["steps"], "seed": run["seed"]}


def unless_draft(g: Graph, run: ControlNodes, first: Node, finished: Node) -> Node:
    """The picture after every pass or, in a draft, after the first."""
    pictures = {"first": first, "finished": finished}
    return g.ours(0, "DraftSwitch", controls=run.controls, width=run["width"], **pictures)
