"""Run a template at tiny size. Only its sizes, loaders and text encoders change."""

from .graphs import node

FACTOR = 16
# By the start of a file's name. The first that fits counts.
ARCHITECTURES = {
    "sd_xl": "sdxl",
    "z_image": "z-image",
    "krea2": "krea 2",
    "qwen_image_edit": "qwen edit",
    "qwen_image": "qwen",
    "flux1-fill": "flux fill",
    "flux1-dev-kontext": "flux kontext",
    "flux1-dev": "flux dev",
    "flux-2-klein": "klein",
}
SLOTS = {"UNETLoader": 0, "CLIPLoader": 1, "DualCLIPLoader": 1, "VAELoader": 2}


def shrunk(graph):
    """A prompt on the tiny network of its own model's architecture, less its LoRAs."""
    files = [
        part["inputs"][key]
        for part in graph.values()
        for key in ("unet_name", "ckpt_name")
        if key in part["inputs"]
    ]
    if files:
        name = next(name for start, name in ARCHITECTURES.items() if files[0].startswith(start))
        graph["tiny"] = node("Tiny", name=name)

    def source(link):
        part = graph[link[0]]
        if files and part["class_type"] in (*SLOTS, "CheckpointLoaderSimple"):
            return ["tiny", SLOTS.get(part["class_type"], link[1])]
        is_lora = part["class_type"] == "LoraLoaderModelOnly"
        return source(part["inputs"]["model"]) if is_lora else link

    for part in graph.values():
        kind, inputs = part["class_type"], part["inputs"]
        inputs |= {key: source(link) for key, link in inputs.items() if isinstance(link, list)}
        for key in ("width", "height") if kind != "OmniPanoCamera" else ():
            if isinstance(inputs.get(key), int) and inputs[key]:
                inputs[key] = max(16, inputs[key] // FACTOR)
        inputs |= {"steps": 2} if "steps" in inputs else {}
        inputs |= {
            "OmniPanoRepaint": {"view_size": 1024 // FACTOR},
            "OmniPanoOmniLoader": {"model": "diffusers"},
            "UpscaleModelLoader": {"model_name": "tiny.safetensors"},
        }.get(kind, {})
    return graph
