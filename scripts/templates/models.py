"""Each model's loaders and settings, as its official template has them, and its prompts."""

from typing import NamedTuple

from .downloads import LIGHTNING, WAN_720P
from .graph import Graph, Node

LIGHTNING_NOTE = "It runs with the official 4-step Lightning LoRA."


class Stack(NamedTuple):
    """`settings` are KSampler's, and `empty` is the node for an empty latent."""

    model: Node
    clip: Node
    vae: Node
    settings: dict
    empty: str = "EmptySD3LatentImage"
    is_flux_2: bool = False

    def texts(self, g: Graph, positive: Node, avoid: str = "") -> dict[str, Node]:
        """A sampler's two prompts. At cfg 1 there is no negative. Words to `avoid` are on show."""
        if self.settings["cfg"] == 1:
            negative = g.stock(0, "ConditioningZeroOut", conditioning=positive)
        elif avoid:
            words = g.expose(g.stock(0, "PrimitiveString", "avoid", value=avoid), "value", "avoid")
            negative = encoded(g, self, words)
        else:
            negative = g.text(0, "Negative", self.clip, "")
        return {"positive": positive, "negative": negative}

    def tuned(self, g: Graph, name: str, strength: float = 1) -> "Stack":
        """With one of the template's own LoRAs."""
        return self._replace(model=lora(g, self.model, name, strength))


def settings(steps: int, cfg: float, sampler: str = "euler", scheduler: str = "simple") -> dict:
    return {"steps": steps, "cfg": cfg, "sampler_name": sampler, "scheduler": scheduler}


def lora(g: Graph, model: Node, name: str, strength: float = 1) -> Node:
    file = f"{name}.safetensors"
    return g.stock(0, "LoraLoaderModelOnly", model=model, lora_name=file, strength_model=strength)


def _chosen(g: Graph, loader: Node, widget: str) -> Node:
    """A loader's model under the user's own LoRA, with both on the subgraph's face."""
    if not g.groups[-1].folded:
        return loader
    g.expose(loader, widget, "model")
    tuned = g.expose(g.ours(0, "OptionalLora", model=loader), "lora")
    return g.expose(tuned, "strength", "lora_strength")


def _diffusion_model(g: Graph, name: str) -> Node:
    return _chosen(g, g.stock(0, "UNETLoader", unet_name=f"{name}.safetensors"), "unet_name")


def _loaders(g: Graph, model: str, clip: str, kind: str, vae: str) -> tuple[Node, Node, Node]:
    return (
        _diffusion_model(g, model),
        g.stock(0, "CLIPLoader", clip_name=f"{clip}.safetensors", type=kind),
        g.stock(0, "VAELoader", vae_name=f"{vae}.safetensors"),
    )


def _shifted(g: Graph, model: Node, shift: float) -> Node:
    return g.stock(0, "ModelSamplingAuraFlow", model=model, shift=shift)


def sdxl(g: Graph) -> Stack:
    loader = g.stock(0, "CheckpointLoaderSimple", ckpt_name="sd_xl_base_1.0.safetensors")
    usual = settings(25, 7, "dpmpp_2m", "karras")
    return Stack(_chosen(g, loader, "ckpt_name"), loader, loader, usual, "EmptyLatentImage")


def z_image(g: Graph) -> Stack:
    model, clip, vae = _loaders(g, "z_image_turbo_bf16", "qwen_3_4b", "lumina2", "ae")
    return Stack(_shifted(g, model, 3), clip, vae, settings(8, 1, "res_multistep"))


def krea_2(g: Graph) -> Stack:
    """The steps are its 360 LoRA's. That asks for er_sde, whose drafts would stray."""
    files = "krea2_turbo_fp8_scaled", "qwen3vl_4b_fp8_scaled", "krea2", "qwen_image_vae"
    return Stack(*_loaders(g, *files), settings(10, 1), "EmptyLatentImage")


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
    """Unless it is Fill, the steps are those of its 360 LoRA."""
    model = _diffusion_model(g, f"flux1{'-fill' * fill}-dev")
    names = {"clip_name1": "clip_l.safetensors", "clip_name2": "t5xxl_fp16.safetensors"}
    clip = g.stock(0, "DualCLIPLoader", type="flux", **names)
    vae = g.stock(0, "VAELoader", vae_name="ae.safetensors")
    return Stack(model, clip, vae, settings(20, 1, scheduler="normal") if fill else settings(28, 1))


def klein(g: Graph, base: bool = False) -> Stack:
    loaders = _loaders(g, f"flux-2-klein{'-base' * base}-4b-fp8", "qwen_3_4b", "flux2", "flux2-vae")
    usual = settings(20, 5) if base else settings(4, 1)
    return Stack(*loaders, usual, "EmptyFlux2LatentImage", is_flux_2=True)


def wan(g: Graph) -> Stack:
    """The official template has the 480p file. This is its sibling, which the 360 LoRA needs."""
    model, clip, vae = _loaders(g, WAN_720P, "umt5_xxl_fp8_e4m3fn_scaled", "wan", "wan_2.1_vae")
    shifted = g.stock(0, "ModelSamplingSD3", model=model, shift=8)
    return Stack(shifted, clip, vae, settings(20, 6, "uni_pc"))


def upscaler(g: Graph) -> Node:
    loader = g.stock(0, "UpscaleModelLoader", model_name="RealESRGAN_x4plus.safetensors")
    return g.expose(loader, "model_name", "upscaler")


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


def qwen_texts(g: Graph, stack: Stack, words: Node, picture: Node, latent: Node) -> dict:
    """Qwen-Image-Edit's prompts. Given a VAE, its text node would scale the picture to 1 MP."""
    inputs = {"clip": stack.clip, "image1": picture, "prompt": words}
    text = g.stock(0, "TextEncodeQwenImageEditPlus", **inputs)
    return stack.texts(g, g.stock(0, "ReferenceLatent", conditioning=text, latent=latent))


def klein_texts(g: Graph, stack: Stack, text: Node, latent: Node) -> dict:
    """FLUX.2 klein's prompts, both with the picture as a reference."""
    texts = stack.texts(g, text).items()
    return {k: g.stock(0, "ReferenceLatent", conditioning=v, latent=latent) for k, v in texts}
