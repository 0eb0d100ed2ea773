"""Templates for the papers' starters, datasets and trainers."""

from .controls import DRAFTS, SEEDS, ControlNodes, Widths, controls, sampling, schedule
from .endings import before_and_after
from .graph import Graph, Node, template
from .models import Stack, settings

STARTER = (
    "\n\nThe **starter** is a tiny model that proves the install. It knows only simple rooms, and "
    "on a photograph it can only change the light. For real pictures, set `model` to "
    "`download hub_name`, which fetches OmniGen, and choose an Omni² LoRA."
)
ROOM = "A 360 view of a room with green walls, a wooden floor and a blue sofa on my front"
HOTEL = "example: one hotel room"


def sdxl_vae(g: Graph, number: int) -> Node:
    return g.stock(number, "VAELoader", vae_name="sdxl_vae.safetensors")


def chosen_omni_model(g: Graph, **inputs: object) -> Node:
    """The loader, with its model and its first LoRA on show."""
    loader = g.expose(g.ours(1, "OmniLoader", **inputs), "model")
    return g.expose(g.expose(loader, "lora_1", "lora"), "strength_1", "lora_strength")


def omni_sampling(run: ControlNodes) -> dict:
    """Omni² Sampler's inputs that the controls set."""
    return {"seed": run["seed"], "steps": run["steps"], "fast": run["draft"]}


def omni_task(note: str, prompt: str, name: str, example: str, use: str = "") -> Graph:
    """The `example` is a picture to "edit", one to "fill", or with no `use` a map to follow."""
    g = Graph(f"{note} {SEEDS}{STARTER}", reserved=9)
    g.group("Models")
    model, vae = g.ours(1, "OmniLoader"), sdxl_vae(g, 2)
    g.group("Input")
    file = g.load(7, example)
    holes = file if use == "fill" else None
    g.column()
    given = g.ours(8, "SplitViews", panorama=file, model=model, mask=holes)
    latent = g.ours(9, "EncodeViews", views=given, vae=vae)
    g.group("Sample")
    sampled = g.ours(3, "OmniSampler", model=model, prompt=prompt, image_1=latent)
    sampled.after_run = "randomize"
    g.column()
    views, original = g.ours(4, "DecodeViews", latent=sampled, vae=vae), file if use else None
    result = g.ours(5, "StitchViews", views=views, original=original, mask=holes)
    before_and_after(g, given, views)
    g.group("Result")
    g.save(6, name, result, original, mask=file if use == "edit" else None)
    return g


@template
def text_to_360() -> Graph:
    g = Graph(
        "## Text to 360\nDescribe a room and press Run. The starter knows plain colours, three "
        "floors (wooden, tiled, carpeted) and five pieces (sofa, bed, table, wardrobe, cabinet)."
        f"\n\n{DRAFTS}{STARTER} Then raise `width`.",
        reserved=9,
    )
    run = controls(g, "Text to 360 (Omni²)", Widths(512, 512), steps=50)
    model, vae = chosen_omni_model(g), sdxl_vae(g, 2)
    g.column()
    words = "A 360 view of a room with red walls, a wooden floor and a blue sofa on my front."
    inputs = {"model": model, **omni_sampling(run)}
    sampled = g.expose(g.ours(3, "OmniSampler", prompt=words, **inputs), "prompt")
    g.column()
    views = g.ours(4, "DecodeViews", latent=sampled, vae=vae)
    result = g.ours(5, "StitchViews", views=views, width=run["width"])
    g.group("Result")
    g.save(6, "text", result)
    return g


@template
def inpaint() -> Graph:
    note = (
        "## Inpaint\nThe transparent or masked part is filled, and the rest comes back untouched. "
        "Write `Inpaint:` and a caption of the whole scene."
    )
    return omni_task(note, f"Inpaint: {ROOM}", "inpainted", "room_hole.png", "fill")


@template
def outpaint() -> Graph:
    note = (
        "## Outpaint\nThe transparent part of the panorama is filled, and the rest comes back "
        "untouched. Add a caption after `outpaint:` to steer it.\n\nFor a hole, load "
        "`room_hole.png`, and write `Inpaint:` and a caption of the whole scene."
    )
    return omni_task(note, "outpaint", "outpainted", "room_front.png", "fill")


@template
def depth_to_360() -> Graph:
    note = (
        "## Depth to 360\nGive a depth panorama of distance or disparity, and a caption. The "
        "result keeps the room's shape."
    )
    return omni_task(note, ROOM, "depth_to_360", "room_depth.png")


@template
def semantic_to_360() -> Graph:
    note = (
        "## Semantic map to 360\nGive a panorama of flat colours, one for each class, and a "
        "caption. Use the colours that the model was trained on."
    )
    return omni_task(note, ROOM, "semantic_to_360", "room_semantic.png")


@template
def remove_object() -> Graph:
    note = (
        "## Edit by instruction\nName a thing and a side, as in the prompt. The sides are "
        "front, right, back and left; front is the middle of the panorama. Only the object's "
        "region changes.\n\nThe same graph takes `Add the yellow wardrobe on my right.`, `Well "
        "decorate this room.` on `room_empty.png`, and `Turn the image into warmlight tone.` on "
        "any photograph."
    )
    return omni_task(note, "Remove the cabinet on my left.", "edited", "room.png", "edit")


@template
def add_object() -> Graph:
    note = (
        "## Add an object\nName a thing and a side, as in the prompt. The sides are front, right, "
        "back and left; front is the middle of the panorama."
    )
    return omni_task(note, "Add the yellow wardrobe on my right.", "added", "room.png", "edit")


@template
def instruction_edit() -> Graph:
    note = (
        "## Change the light\nThe result has the original's size, detail and tags, and an HDR "
        "picture keeps its range. Try coldlight, dimlight or brightlight, or load `sunset.exr`."
    )
    return omni_task(note, "Turn the image into warmlight tone.", "relit", "hotel_room.jpg", "edit")


@template
def decorate_room() -> Graph:
    note = (
        "## Decorate\nGive an empty room, and the paper's words: `Well decorate this room.` Each "
        "seed furnishes it anew."
    )
    return omni_task(note, "Well decorate this room.", "decorated", "room_empty.png", "edit")


@template
def omni_train() -> Graph:
    g = Graph(
        "## Train Omni²\nPress **upload folder**, and choose your panoramas. "
        "Captions are `.txt` files beside them; for those that have none, "
        "set `captioner` to `HuggingFaceTB/SmolVLM-500M-Instruct`.\n\nTo look at the pairs first, "
        "select Review Dataset and run it alone. Reject a scene there, or edit its "
        "caption.\n\nAs it stands this teaches the starter one example. For real pictures, set the "
        "loader's `model` to `download hub_name`, which fetches OmniGen, and choose the `paper` "
        "preset. Then choose the saved LoRA in any Omni² template."
    )
    g.group("Models")
    model, vae = g.ours(1, "OmniLoader"), sdxl_vae(g, 2)
    g.group("1. Build a dataset")
    built = g.ours(7, "DatasetFromFolder", folder=HOTEL, captioner="none", turns=2)
    g.group("2. Review it")
    dataset = g.ours(8, "ReviewDataset", dataset=built)
    g.group("3. Train")
    g.ours(9, "OmniTrainer", model=model, vae=vae, dataset=dataset, preset="trial", review_every=50)
    return g


@template
def dataset_of_objects() -> Graph:
    g = Graph(
        "## Removal and addition pairs\nChoose a folder of indoor panoramas inside ComfyUI's input "
        "folder. Objects are detected, cut out, painted over and worded. The three models download "
        "by themselves, about 1.5 GB in all. A stopped build goes on where it was.\n\nLook through "
        "the sheets, and click the bad pairs. Then add an Omni² Trainer, and "
        "connect `dataset` to it."
    )
    g.group("Find and remove objects")
    built = g.ours(1, "DatasetFromObjects", folder=HOTEL)
    g.group("Review")
    g.ours(2, "ReviewDataset", dataset=built)
    return g


@template
def dataset_of_pairs() -> Graph:
    g = Graph(
        "## Pairs that you already have\nPut the inputs and the results in two folders inside "
        "ComfyUI's input folder, under the same file names. Press R, and choose them.\n\nDepth and "
        "semantic maps take the result's caption. Edits take `instruction` or, if it is empty, a "
        "`.txt` beside each picture.\n\nFor Structured3D, choose that task, and its folder as "
        "`folder`."
    )
    g.group("Pair two folders")
    folders = {"folder": "example: an empty room", "results": "example: that room, furnished"}
    built = g.ours(1, "DatasetFromPairs", task="decorate", captioner="none", **folders)
    g.group("Review")
    g.ours(2, "ReviewDataset", dataset=built)
    return g


@template
def dataset_from_your_nodes() -> Graph:
    g = Graph(
        "## Pairs from your own nodes\nPut any detector, segmenter and inpainter in place of "
        "Invert Image. Each run adds its pairs to the dataset.\n\nFor a removal, choose `remove`, "
        "empty the instruction, and name the object in `label`. The removal and the addition are "
        "then worded for you."
    )
    g.group("Take a view")
    file = g.load(1, "hotel_room.jpg")
    g.column()
    camera = g.ours(2, "Camera", yaw=-80, pitch=2, fov=70, width=512, height=512)
    view = g.ours(3, "ExtractView", panorama=file, camera=camera)
    g.group("Your nodes")
    edit = g.stock(4, "ImageInvert", image=view)
    g.group("Add the pair")
    result = g.ours(5, "InsertView", view=edit, camera=camera, panorama=file, kind="any edit")
    words = "Invert the colours on my left."
    built = g.ours(
        6,
        "AddPair",
        name="my_own_pairs",
        task="light",
        instruction=words,
        result=result,
        source=file,
    )
    g.group("Review")
    g.ours(7, "ReviewDataset", dataset=built)
    return g


@template
def asig_text_to_sphere() -> Graph:
    g = Graph(
        "## ASIG: text to sphere\nOne scene is rendered as a panorama, a view and a fisheye. "
        f"{DRAFTS} After a camera has moved, that button only renders again.\n\nThe **starter** is "
        "a tiny model that proves the install. It knows only the colour of a room's walls and its "
        "kind of floor. For real pictures, connect SDXL and trained weights to the loader, and set "
        "`level` to 6, `cfg` to 7 and `width` to 3200.",
        reserved=16,
    )
    g.group("Model")
    model = g.ours(1, "ASIGLoader")
    run = controls(g, "Text to sphere (ASIG)", Widths(512, 512), steps=30)
    prompt = g.text(2, "Prompt", model, "A room with green walls and a wooden floor")
    texts = {
        "positive": g.expose(prompt, "text", "prompt"),
        "negative": g.text(3, "Negative", model, ""),
    }
    empty, vae = g.expose(g.ours(4, "EmptySphere"), "level"), sdxl_vae(g, 6)
    g.column()
    stack = Stack(model, model, vae, settings(30, 2, "dpmpp_2m", "karras"))
    inputs = {"latent": empty, "sigmas": schedule(g, run, stack), **sampling(run, stack)}
    latent = g.expose(g.ours(5, "SAPSampler", model=model, **texts, **inputs), "cfg")
    g.column()
    sphere = g.ours(8, "DecodeSphere", latent=latent, vae=vae, field=g.ours(7, "FieldLoader"))
    panorama = g.ours(15, "RenderSphere", sphere=sphere, width=run["width"])
    g.group("Panorama")
    g.save(16, "asig", panorama)
    cameras = {
        "Perspective": {"yaw": 30, "pitch": -10, "width": 512, "height": 384},
        "Fisheye": {"fov": 200, "width": 512, "height": 512, "lens": "fisheye"},
    }
    for number, (title, lens) in zip((9, 12), cameras.items(), strict=True):
        g.group(title)
        camera = g.ours(number, "Camera", **lens)
        picture = g.ours(number + 1, "RenderSphere", sphere=sphere, camera=camera)
        g.column()
        g.stock(number + 2, "PreviewImage", images=picture)
    return g


@template
def asig_rerender() -> Graph:
    g = Graph(
        "## ASIG: re-render a panorama\nA real panorama goes through the VAE on ten patches, and "
        "the field draws it again.\n\nLevel 3 is quick, and holds about 400x200 pixels. Each level "
        "doubles that.\n\nTo vary the scene, put a SAP Sampler with `denoise` below 1 between "
        "Encode and Decode."
    )
    g.group("Encode and decode")
    file = g.load(1, "hotel_room.jpg")
    g.column()
    vae, field = sdxl_vae(g, 6), g.ours(7, "FieldLoader")
    latent = g.ours(2, "EncodeSphere", panorama=file, vae=vae)
    sphere = g.ours(8, "DecodeSphere", latent=latent, vae=vae, field=field)
    result = g.ours(3, "RenderSphere", sphere=sphere)
    g.group("Panorama")
    g.ours(4, "Preview", panorama=result, before=file)
    g.column()
    g.save(5, "rerendered", result, file, mask=file, format="png")
    g.group("Fly-through")
    first, last = (
        g.ours(n, "Camera", yaw=yaw, width=256, height=192) for n, yaw in ((9, 0), (10, 330))
    )
    g.column()
    frames = g.ours(11, "RenderSphere", sphere=sphere, camera=first, last_camera=last, frames=12)
    g.stock(12, "PreviewImage", images=frames)
    return g


@template
def asig_train() -> Graph:
    g = Graph(
        "## Train ASIG\nPress **upload dataset**, and choose your panoramas, each with a `.txt` "
        "caption.\n\nAs it stands this teaches the "
        "starter one example. For real pictures, connect an SDXL checkpoint in place of the "
        "loader, and train for thousands of steps.\n\nThe bundled field already serves the SDXL "
        "VAE, so you can bypass the Field Trainer."
    )
    g.group("Models")
    model, vae = g.ours(1, "ASIGLoader"), sdxl_vae(g, 2)
    g.group("Stage 2: the UNet")
    g.ours(3, "ASIGTrainer", model=model, clip=model, vae=vae, dataset=HOTEL, steps=200)
    g.group("Stage 1: the field")
    g.ours(4, "FieldTrainer", vae=vae, dataset=HOTEL, steps=200)
    return g
