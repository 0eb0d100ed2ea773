"""Queue mixed prompts with cancels between. Watch ComfyUI's memory, and a plain workflow."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import torch

sys.path.extend(str(Path(__file__).parents[1] / name) for name in ("scripts", "tests"))

from harness.environment import ROOT, comfyui_path
from harness.server import PromptError, serve
from support.graphs import latent_graph, node, ours, pixels, template
from support.paths import EXAMPLES

CLIP = "pan.mp4"
TINY = {
    "c": node("CheckpointLoaderSimple", ckpt_name="tiny_sd15.safetensors"),
    "t": node("CLIPTextEncode", clip=["c", 1], text="a room"),
}
SAMPLING = {"steps": 2, "cfg": 2, "sampler_name": "euler", "scheduler": "normal"}
TEXTS = {"positive": ["t", 0], "negative": ["t", 0]}


def flat(seed, wrapped):
    empty = node("EmptyLatentImage", width=128, height=64, batch_size=1)
    model = ["w", 0] if wrapped else ["c", 0]
    sampler = node(
        "KSampler", model=model, latent_image=["e", 0], seed=seed, denoise=1, **TEXTS, **SAMPLING
    )
    decode = (
        ours("WrapDecode", latent=["k", 0], vae=["c", 2])
        if wrapped
        else node("VAEDecode", samples=["k", 0], vae=["c", 2])
    )
    save = node("SaveImage", images=["d", 0], filename_prefix="flat")
    return {
        **TINY,
        "w": ours("WrapModel", model=["c", 0]),
        "e": empty,
        "k": sampler,
        "d": decode,
        "s": save,
    }


def clip(yaw):
    """A video that is read, stabilised, turned, shown and written."""
    return {
        "1": node("LoadVideo", file=CLIP),
        "2": ours("Stabilise", video=["1", 0], mode="smooth", seconds=1 + yaw / 360, level=False),
        "3": ours("Reproject", image=["2", 0], yaw=yaw),
        "4": ours("Preview", panorama=["3", 0]),
        "5": ours("Save", panorama=["3", 0]),
    }


def write_clip(path):
    """Half a second of the example, as it pans."""
    pan = ["-vf", "scale=512:256,scroll=horizontal=0.003", "-t", "0.5", "-pix_fmt", "yuv420p"]
    source = ["-loop", "1", "-i", EXAMPLES / "hotel_room.jpg"]
    subprocess.run(["ffmpeg", "-v", "error", *source, *pan, path], check=True)


def with_depth(yaw):
    """Stereo, a move and a splat of the bundled room, and a tour of the bundled folder."""
    scene = {"panorama": ["1", 0], "depth": ["2", 0], "camera_height": 1 + yaw / 360}
    (tour,) = (
        part
        for part in template("link_a_tour").values()
        if part["class_type"] == "OmniPanoSaveTour"
    )
    tour["inputs"]["title"] = str(yaw)
    return {
        "1": ours("Load", image="example: room.png"),
        "2": ours("Load", image="example: room_depth.png"),
        "3": ours("Stereo", layout="top and bottom", ipd=65, **scene),
        "4": ours("Save", panorama=["3", 0], web_viewer=True),
        "5": ours("Camera", yaw=yaw, right=0.1),
        "6": ours("ExtractView", camera=["5", 0], **scene),
        "7": node("PreviewImage", images=["6", 0]),
        "8": ours("Scene", width=512, max_move=0.3, **scene),
        "9": node("SplatToFile3D", splat=["8", 0], format="spz"),
        "10": node("SaveGLB", mesh=["9", 0], filename_prefix="splat"),
        "11": tour,
    }


def mixed(number, seed):
    """Each kind of prompt in turn, with settings that no cache has seen."""
    load, yaw = ours("Load", image="example: hotel_room.jpg"), seed % 3600 / 10
    sphere = {"model": ["c", 0], "latent": ["e", 0], "denoise": 1, "allow_untrained": True}
    patches = {
        **TINY,
        "e": ours("EmptySphere", level=2, batch_size=1),
        "k": ours("SAPSampler", seed=seed, **sphere, **TEXTS, **SAMPLING),
    }
    repaint = {
        "model": ["c", 0],
        "vae": ["c", 2],
        "strength": 0.5,
        "rounds": 1,
        "view_size": 32,
        "fov": 100,
        "width": 64,
    }
    training = template("omni_train")
    training["9"]["inputs"] |= {
        "dataset": "example: one hotel room",
        "name": str(seed),
        "steps": 2,
        "view_size": 16,
        "review_every": 0,
    }
    graphs = [
        flat(seed, wrapped=True),
        latent_graph({}, {"seed": seed}),
        {
            "1": load,
            "2": ours("Reproject", image=["1", 0], target="fisheye", yaw=yaw),
            "3": ours("Save", panorama=["2", 0]),
        },
        {**patches, "s": node("SaveLatent", samples=["k", 0], filename_prefix="sphere")},
        {
            **TINY,
            "1": load,
            "2": ours("Repaint", panorama=["1", 0], seed=seed, **repaint, **TEXTS, **SAMPLING),
            "3": ours("Save", panorama=["2", 0]),
        },
        {key: training[key] for key in "129"},
        {
            "1": load,
            "2": ours("Heal", panorama=["1", 0], nadir=10 + yaw / 36),
            "3": ours("Level", panorama=["2", 0]),
            "b": ours("Balance", panorama=["3", 0], adjust="exposure and white", exposure=0),
            "4": ours("ExpandHDR", panorama=["b", 0]),
            "5": ours("TileSphere", panorama=["4", 0], size=256),
            "6": node("ImageInvert", image=["5", 1]),
            "7": ours("MergeTiles", images=["6", 0], layout=["5", 0]),
            "8": ours("ToneMap", image=["7", 0]),
            "9": ours("Preview", panorama=["8", 0], before=["1", 0]),
        },
        clip(yaw),
        with_depth(yaw),
    ]
    return graphs[number % len(graphs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=int, default=200)
    count, rng, cancelled = parser.parse_args().prompts, random.Random(0), 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        base, maker = Path(name), ROOT / "tests" / "support" / "native_models.py"
        subprocess.run([sys.executable, maker, base / "models"], cwd=comfyui_path(), check=True)
        # The default cache keeps every result until RAM runs short, which would hide a leak.
        with serve(base, base / "output", options=["--cache-classic"]) as server:
            write_clip(base / "input" / CLIP)
            before = pixels(*server.run(flat(0, wrapped=False)))
            for index in range(1, count + 1):
                prompt_id = server.queue(mixed(index, rng.randrange(10**6)))
                if rng.random() < 0.3:
                    time.sleep(rng.uniform(0, 0.3))
                    server.call("/interrupt", {})
                try:
                    server.wait(prompt_id)
                except PromptError as error:
                    if "execution_interrupted" not in str(error):
                        raise
                    cancelled += 1
                if index % 25 == 0:
                    server.call("/free", {"free_memory": True})  # so that no cache counts
                    time.sleep(2)
                    used = psutil.Process(server.process.pid).memory_info().rss / 2**20
                    print(f"{index} prompts, {cancelled} cancelled: {used:.0f} MiB", flush=True)
            graph = flat(0, wrapped=False)
            graph["t"] = node("CLIPTextEncode", clip=["c", 1], text="a room ")  # past the cache
            same = torch.equal(before, pixels(*server.run(graph)))
    print("The plain workflow's pixels are", "identical" if same else "DIFFERENT")
    sys.exit(not same)


if __name__ == "__main__":
    main()
