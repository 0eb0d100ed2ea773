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
    "flux1-dev": "flux dev",
    "flux-2-klein": "klein",
    "wan2.1_i2v": "wan i2v",
}
SLOTS = {"UNETLoader": 0, "CLIPLoader": 1, "DualCLIPLoader": 1, "VAELoader": 2}


def shrunk(graph):
    return resized(on_tiny_networks(graph))


def parts_of(graph, kind):
    """The inputs of each node whose type ends so."""
    return [part["inputs"] for part in graph.values() if part["class_type"].endswith(kind)]


def on_tiny_networks(graph):
    """A prompt on the tiny network of its own model's architecture, less its LoRAs."""
    tiny, homes = None, {}  # each loader belongs to the last model before it
    for number, part in list(graph.items()):
        file = part["inputs"].get("unet_name") or part["inputs"].get("ckpt_name") or "sam3"
        if not file.startswith("sam3"):
            name = next(name for start, name in ARCHITECTURES.items() if file.startswith(start))
            graph[tiny := f"tiny {name}"] = node("Tiny", name=name)
        if tiny and part["class_type"] in (*SLOTS, "CheckpointLoaderSimple"):
            homes[number] = tiny

    for number, part in graph.items():
        if part["class_type"] == "ControlNetLoader":
            graph[number] = node("TinyControl")

    def source(link):
        part = graph[link[0]]
        if link[0] in homes:
            return [homes[link[0]], SLOTS.get(part["class_type"], link[1])]
        is_lora = part["class_type"] == "LoraLoaderModelOnly"
        return source(part["inputs"]["model"]) if is_lora else link

    for part in graph.values():
        kind, inputs = part["class_type"], part["inputs"]
        inputs |= {key: source(link) for key, link in inputs.items() if isinstance(link, list)}
        inputs |= {
            "OmniPanoOmniLoader": {"model": "diffusers"},
            "UpscaleModelLoader": {"model_name": "tiny.safetensors"},
        }.get(kind, {})
    return graph


def resized(graph):
    """A prompt with smaller pictures, and two steps."""
    for key, part in graph.items():
        if part["class_type"] == "OmniPanoSizes":
            _shrink_sizes(graph, key)
    for part in graph.values():
        kind, inputs = part["class_type"], part["inputs"]
        if kind == "OmniPanoSizes":
            continue
        wide = "Latent" in kind and inputs.get("width", 0) > inputs.get("height", 0)
        for key in ("width", "height", "size"):
            if isinstance(inputs.get(key), int) and inputs[key]:
                inputs[key] = max(32, inputs[key] // FACTOR // 16 * 16)
        if wide:
            inputs["width"] = 2 * inputs["height"]
        inputs |= {"face_size": 64} if "face_size" in inputs else {}
        inputs |= {"level": 2} if kind.endswith(("ASIGTrainer", "EmptySphere")) else {}
        inputs |= {"steps": 2} if isinstance(inputs.get("steps"), int) else {}
        inputs |= {"view_size": 1024 // FACTOR} if kind == "OmniPanoRepaint" else {}
    return graph


def _shrink_sizes(graph, key):
    """Its own width stays, or the passes after the first would be left out."""
    sizes = graph[key]["inputs"]
    first = min(sizes["width"], sizes["native_width"])
    sizes["native_width"] = max(64, first // FACTOR // 32 * 32)
    for part in graph.values():
        decides_passes = part["class_type"].endswith(("ReadControls", "DraftSwitch"))
        if part["inputs"].get("width") == [key, 0] and not decides_passes:
            part["inputs"]["width"] = sizes["width"]
