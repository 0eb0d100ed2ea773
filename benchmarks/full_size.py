"""Whole jobs through /prompt on full-size models with random weights, perhaps on a smaller card.

"The rest" is all but the UNet and the VAE: our geometry, ComfyUI's sampler, and the previews.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from measuring import DEVICE, randomise
from omni_speed import build

sys.path.append(str(Path(__file__).parents[1] / "scripts"))

from harness.environment import VAE
from harness.server import PromptError, Server, serve
from support import omnigen
from support.graphs import node, ours, template
from support.paths import SUPPORT

TEXTS = {"positive": ["text", 0], "negative": ["text", 0]}
SAMPLING = {"steps": 25, "cfg": 7, "sampler_name": "euler", "scheduler": "normal", "denoise": 1}


def sdxl(full: bool) -> dict:
    vae = ["vae", 0] if full else ["tiny", 2]
    return {
        "tiny": node("Tiny", name="sdxl"),
        "vae": node("VAELoader", vae_name=VAE.name),
        "sdxl": node("Timed", model=["tiny", 0], vae=vae, full=full),
        "text": node("CLIPTextEncode", clip=["tiny", 1], text="a room"),
    }


def repainted(width: int, view_size: int) -> dict:
    """With the 8K template's settings, but SDXL's own steps and guidance."""
    parts = template("upscale_2k_to_8k").values()
    (usual,) = (part["inputs"] for part in parts if part["class_type"] == "OmniPanoRepaint")
    links = {"panorama": ["large", 0], "model": ["sdxl", 0], "vae": ["sdxl", 1], **TEXTS}
    size = {"width": width, "height": width // 2, "upscale_method": "bicubic", "crop": "disabled"}
    return {
        "photo": ours("Load", image="example: hotel_room.jpg"),
        "large": node("ImageScale", image=["photo", 0], **size),
        "last": ours(
            "Repaint", **usual | links | {"cfg": 7, "steps": 0, "seed": 0, "view_size": view_size}
        ),
    }


def wrapped(width: int) -> dict:
    inputs = {"model": ["wrap", 0], "latent_image": ["empty", 0], **TEXTS, **SAMPLING}
    return {
        "wrap": ours("WrapModel", model=["sdxl", 0]),
        "empty": node("EmptyLatentImage", width=width, height=width // 2, batch_size=1),
        "sampled": node("KSampler", seed=0, **inputs),
        "last": ours("WrapDecode", latent=["sampled", 0], vae=["sdxl", 1]),
    }


def on_mesh(**mesh) -> dict:
    inputs = {"model": ["sdxl", 0], "latent": ["empty", 0], **TEXTS, **SAMPLING}
    return {
        "empty": ours("EmptySphere", batch_size=1, **mesh),
        "sampled": ours("SAPSampler", seed=0, allow_untrained=True, **inputs),
        "sphere": ours("DecodeSphere", latent=["sampled", 0], vae=["sdxl", 1]),
        "last": ours("RenderSphere", sphere=["sphere", 0], width=0, frames=2),
    }


def omni(name: str) -> dict:
    graph = template(name, loader={"model": "random"}, sampler={"allow_untrained": True})
    del graph["6"]
    graph["5"]["inputs"]["width"] = 0
    return {"last" if key == "5" else key: part for key, part in graph.items()}


def rerendered(level: int) -> dict:
    graph = template("asig_rerender")
    graph["2"]["inputs"]["level"] = level
    return {"last": graph["3"], **{key: graph[key] for key in "12678"}}


def jobs(full: bool) -> dict[str, dict]:
    side, level = (1024, 6) if full else (64, 2)
    on_sdxl = {
        "First run": wrapped(2 * side),
        "Wrap Model": wrapped(2 * side)
        | {"text": node("CLIPTextEncode", clip=["tiny", 1], text="")},
        "Repaint": repainted(side * 5 // 2, side),
        **({"Repaint at 8K": repainted(8192, side)} if full else {}),
        "Cube": on_mesh(mesh="cube", face_size=max(64, side * 3 // 4), level=level),
        "Icosahedron": on_mesh(level=level),
    }
    others = {"Encode, decode and field": rerendered(level)}
    if full:  # its views have no toy size
        others |= {
            "Omni² text, with loading": omni("text_to_360"),
            "Omni² edit": omni("instruction_edit"),
        }
    return {title: sdxl(full) | graph for title, graph in on_sdxl.items()} | others


def report(server: Server, graph: dict) -> str:
    if "large" in graph:  # made beforehand
        server.wait(server.queue({**graph, "spent": node("Spent", after=["large", 0])}))
    start = time.perf_counter()
    try:
        outputs = server.wait(server.queue({**graph, "spent": node("Spent", after=["last", 0])}))
    except PromptError as error:
        return f"FAILED: {error}"
    taken, (spent,) = time.perf_counter() - start, outputs["spent"]["spent"]
    parts = "".join(f"; {part} {value:.1f}" for part, value in spent.items())
    rest = f"; the rest {1 - sum(spent.values()) / taken:.0%}" * ("UNet" in spent)
    return " ".join([f"{taken:.1f} s{parts}{rest}.", *outputs.get("last", {}).get("note", [])])


def stock(base: Path, with_omnigen: bool) -> None:
    """Put the benchmarks' custom nodes in a server's folder, and perhaps a random OmniGen."""
    if with_omnigen:
        network = randomise(build("full"), torch.bfloat16, "cpu")
        omnigen.save_diffusers(network, base / "models" / "omnigen" / "random")
    (base / "custom_nodes").mkdir()
    for file in ("architectures.py", "timed.py"):
        shutil.copy(SUPPORT / file, base / "custom_nodes")


@contextmanager
def leaving_free(gibibytes: float) -> Iterator[None]:
    """Hold all of the card's memory but so much. At 0, hold none."""
    spare = max(0, int(torch.cuda.mem_get_info()[0] - gibibytes * 2**30)) if gibibytes else 0
    held = torch.empty(spare, dtype=torch.uint8, device=DEVICE)
    yield
    del held
    torch.cuda.empty_cache()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=("toy", "full"), default="full")
    parser.add_argument("--free", type=float, nargs="+", default=[0], help="GiB left; 0 is all")
    parser.add_argument("--skip", nargs="+", default=(), help="jobs that begin so")
    args, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        base = Path(name)
        wanted = {
            k: v for k, v in jobs(args.size == "full").items() if not k.startswith(tuple(args.skip))
        }
        stock(base, with_omnigen=any(title.startswith("Omni") for title in wanted))
        for free in args.free:
            print(f"\nWith {free:g} GiB of the card" if free else "\nWith all memory")
            with leaving_free(free), serve(base, base / "output") as server:
                for title, graph in wanted.items():
                    print(f"{title}: {(said := report(server, graph))}", flush=True)
                    failed |= said.startswith("FAILED")
    sys.exit(failed)


if __name__ == "__main__":
    main()
