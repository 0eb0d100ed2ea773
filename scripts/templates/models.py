"""Each model's loaders and settings, as its official template has them."""

from typing import NamedTuple

from .downloads import DOWNLOADS, LIGHTNING, terms
from .graph import Graph, Node

UNTRIED = "This graph has never run on the real weights. Tests run it on tiny random networks."


class Stack(NamedTuple):
    """`settings` are KSampler's, and `empty` is the node for an empty latent."""

    model: Node
    clip: Node
    vae: Node
    settings: dict
    empty: str = "EmptySD3LatentImage"

    def negative(self, g: Graph, positive: Node, text: str = "") -> Node:
        """At cfg 1 there is none."""
        if self.settings["cfg"] == 1:
            return g.stock(0, "ConditioningZeroOut", conditioning=positive)
        return g.text(0, "Negative", self.clip, text)


def settings(steps: int, cfg: float, sampler: str = "euler", scheduler: str = "simple") -> dict:
    return {"steps": steps, "cfg": cfg, "sampler_name": sampler, "scheduler": scheduler}


def with_terms(g: Graph) -> Graph:
    """End the note with the download's size, the licences, and what is untried."""
    values = (value for node in g.nodes for value in node.inputs.values())
    files = [value for value in values if isinstance(value, str) and value in DOWNLOADS]
    g.note += f"\n\n{terms(files)}\n\n{UNTRIED}"
    return g


def lora(g: Graph, model: Node, name: str, strength: float = 1) -> Node:
    file = f"{name}.safetensors"
    return g.stock(0, "LoraLoaderModelOnly", model=model, lora_name=file, strength_model=strength)


def _loaders(g: Graph, model: str, clip: str, kind: str, vae: str) -> tuple[Node, Node, Node]:
    return (
        g.stock(0, "UNETLoader", unet_name=f"{model}.safetensors"),
        g.stock(0, "CLIPLoader", clip_name=f"{clip}.safetensors", type=kind),
        g.stock(0, "VAELoader", vae_name=f"{vae}.safetensors"),
    )


def _shifted(g: Graph, model: Node, shift: float) -> Node:
    return g.stock(0, "ModelSamplingAuraFlow", model=model, shift=shift)


def sdxl(g: Graph) -> Stack:
    loader = g.stock(0, "CheckpointLoaderSimple", ckpt_name="sd_xl_base_1.0.safetensors")
    return Stack(loader, loader, loader, settings(25, 7, "dpmpp_2m", "karras"), "EmptyLatentImage")


def z_image(g: Graph) -> Stack:
    model, clip, vae = _loaders(g, "z_image_turbo_bf16", "qwen_3_4b", "lumina2", "ae")
    return Stack(_shifted(g, model, 3), clip, vae, settings(8, 1, "res_multistep"))


def krea_2(g: Graph) -> Stack:
    files = "krea2_turbo_fp8_scaled", "qwen3vl_4b_fp8_scaled", "krea2", "qwen_image_vae"
    return Stack(*_loaders(g, *files), settings(8, 1), "EmptyLatentImage")


def qwen(g: Graph) -> Stack:
    files = "qwen_image_2512_fp8_e4m3fn", "qwen_2.5_vl_7b_fp8_scaled"
    model, clip, vae = _loaders(g, *files, "qwen_image", "qwen_image_vae")
    return Stack(_shifted(g, model, 3.1), clip, vae, settings(50, 4))


def qwen_edit(g: Graph) -> Stack:
    files = "qwen_image_edit_2509_fp8_e4m3fn", "qwen_2.5_vl_7b_fp8_scaled"
    model, clip, vae = _loaders(g, *files, "qwen_image", "qwen_image_vae")
    normed = g.stock(0, "CFGNorm", model=_shifted(g, lora(g, model, LIGHTNING), 3))
    return Stack(normed, clip, vae, settings(4, 1))


def flux(g: Graph, fill: bool = False) -> Stack:
    model = g.stock(0, "UNETLoader", unet_name=f"flux1{'-fill' * fill}-dev.safetensors")
    names = {"clip_name1": "clip_l.safetensors", "clip_name2": "t5xxl_fp16.safetensors"}
    clip = g.stock(0, "DualCLIPLoader", type="flux", **names)
    vae = g.stock(0, "VAELoader", vae_name="ae.safetensors")
    return Stack(model, clip, vae, settings(20, 1, scheduler="normal" if fill else "simple"))


def klein(g: Graph, base: bool = False) -> Stack:
    loaders = _loaders(g, f"flux-2-klein{'-base' * base}-4b-fp8", "qwen_3_4b", "flux2", "flux2-vae")
    return Stack(*loaders, settings(20, 5) if base else settings(4, 1), "EmptyFlux2LatentImage")


def sample(g: Graph, stack: Stack, model: Node, texts: dict, width: int, height: int) -> Node:
    """The latent of a new picture, with its seed on show. FLUX.2 has a scheduler of its own."""
    empty, usual = g.stock(0, stack.empty, width=width, height=height), stack.settings
    if "Flux2" not in stack.empty:
        latent = g.stock(0, "KSampler", model=model, latent_image=empty, **texts, **usual)
        return g.expose(g.expose(latent, "seed"), "steps")
    sigmas = g.stock(0, "Flux2Scheduler", steps=usual["steps"], width=width, height=height)
    return g.stock(
        0,
        "SamplerCustomAdvanced",
        noise=g.expose(g.stock(0, "RandomNoise"), "noise_seed", "seed"),
        guider=g.stock(0, "CFGGuider", model=model, cfg=usual["cfg"], **texts),
        sampler=g.stock(0, "KSamplerSelect", sampler_name=usual["sampler_name"]),
        sigmas=g.expose(sigmas, "steps"),
        latent_image=empty,
    )


def sample_wrapped(g: Graph, stack: Stack, model: Node, texts: dict, width: int = 2048) -> Node:
    """A panorama whose sides meet."""
    wrapped = g.ours(0, "WrapModel", model=model)
    latent = sample(g, stack, wrapped, texts, width, width // 2)
    g.column()
    return g.ours(0, "WrapDecode", latent=latent, vae=stack.vae)


def with_references(g: Graph, texts: dict, latent: Node) -> dict:
    return {
        k: g.stock(0, "ReferenceLatent", conditioning=v, latent=latent) for k, v in texts.items()
    }


def prompt(g: Graph, text: str, label: str = "prompt") -> Node:
    """A text that the user sees."""
    return g.expose(g.stock(0, "PrimitiveStringMultiline", label, value=text), "value", label)


def encoded(g: Graph, stack: Stack, text: Node, opening: str = "") -> Node:
    """A text as conditioning, after some fixed words."""
    whole = g.stock(0, "StringConcatenate", string_a=opening, string_b=text) if opening else text
    return g.stock(0, "CLIPTextEncode", text=whole, clip=stack.clip)


def pole_prompts(g: Graph, stack: Stack, sky: str, ground: str) -> dict:
    """Repaint's two inputs for steep views."""
    return {
        "sky": encoded(g, stack, prompt(g, f"Looking straight up at {sky}", "overhead")),
        "ground": encoded(g, stack, prompt(g, f"Looking straight down at {ground}", "underfoot")),
    }


def repainted(g: Graph, stack: Stack, panorama: Node, texts: dict, **inputs: object) -> Node:
    """Repaint, with the stack's model as it is, and no 360 LoRA."""
    usual = {"steps": min(stack.settings["steps"], 25), "cfg": stack.settings["cfg"]}
    models = {"model": stack.model, "vae": stack.vae}
    return g.ours(0, "Repaint", panorama=panorama, **models, **texts, **usual, **inputs)


def with_poles_mended(g: Graph, stack: Stack, panorama: Node, sky: str, ground: str) -> Node:
    g.column()
    texts = pole_prompts(g, stack, sky, ground)
    texts |= {"positive": texts["ground"], "negative": stack.negative(g, texts["ground"])}
    g.column()
    return repainted(g, stack, panorama, texts, poles=True)


def publish(g: Graph, name: str, result: Node, file: Node | None = None, **viewer: object) -> Graph:
    """End with a tagged file and, if there is anything to compare or aim, another viewer."""
    mask = viewer.pop("mask", None)
    g.group("Result")
    if viewer:
        g.ours(0, "Preview", panorama=result, **viewer)
    g.column()
    g.save(0, name, result, file, mask=mask)
    return with_terms(g)
