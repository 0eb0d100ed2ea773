"""Each trainer through its node, at full size with random weights: seconds a step, and memory.

The levels and batches are the templates'. The field trains without LPIPS, which needs a download.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from full_size import leaving_free, sdxl, stock
from measuring import GB

from harness.server import PromptError, Server, serve
from support.graphs import node, template

BRIEF = {"steps": 3, "review_every": 0}  # the first step warms up, and the third is timed


def trainer_in(graph: dict, kind: str, **inputs: object) -> dict:
    """A template's trainer node, with other inputs."""
    (found,) = (part for part in graph.values() if part["class_type"] == f"OmniPano{kind}")
    return {**found, "inputs": found["inputs"] | BRIEF | inputs}


def omni(full: bool) -> dict:
    """The preset `short`, on text, inpainting and outpainting. The toy is the starter."""
    graph = template("omni_train", loader={"model": "random"} if full else {})
    sizes = {"preset": "short"} if full else {"view_size": 32, "batch_size": 1}
    others = {
        key: part for key, part in graph.items() if part["class_type"] != "OmniPanoOmniTrainer"
    }
    return {**others, "trainer": trainer_in(graph, "OmniTrainer", **sizes)}


def jobs(full: bool) -> dict[str, dict]:
    asig, klein = template("asig_train"), template("asig_train_with_klein")
    toy = {} if full else {"level": 2, "batch_size": 1}
    on_sdxl = {"model": ["sdxl", 0], "clip": ["tiny", 1], "vae": ["sdxl", 1]}
    on_klein = {"model": ["klein", 0], "clip": ["klein", 1], "vae": ["tiny", 2]}
    field = {"vae": ["vae", 0], "perceptual": 0} if full else {"vae": ["tiny", 2], "perceptual": 0}
    field |= {} if full else {"level": 2, "turns": 1}
    tuned = {"tune_decoder": True, "adapter_steps": 3, "name": "tuned"}  # which come first
    return {
        "Omni²": omni(full),
        "ASIG on SDXL": sdxl(full) | {"trainer": trainer_in(asig, "ASIGTrainer", **on_sdxl, **toy)},
        "ASIG on FLUX.2 klein": {
            "tiny": node("Tiny", name="klein"),
            "klein": node("Klein", model=["tiny", 0], full=full),
            "trainer": trainer_in(klein, "ASIGTrainer", **on_klein, **toy),
        },
        "Field": sdxl(full) | {"trainer": trainer_in(asig, "FieldTrainer", **field)},
        "Border adapter": sdxl(full)
        | {"trainer": trainer_in(asig, "FieldTrainer", **field, **tuned)},
    }


def measure(server: Server, graph: dict, free: float) -> str:
    """The cells of a trainer's row. On a CPU, memory is not measured."""
    try:
        outputs = server.wait(
            server.queue({**graph, "last": node("Stepped", after=["trainer", 0])})
        )
    except PromptError as error:
        return f"FAILED: {error} | |"
    (times, spare), (peak,) = zip(*outputs["last"]["steps"], strict=True), outputs["last"]["peak"]
    tensors = f"{peak / GB:.1f}" if peak else ""
    card = f"{(free * 2**30 - min(spare)) / GB:.1f}" if free else ""
    return f"{times[2] - times[1]:.2f} | {tensors} | {card}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=("toy", "full"), default="full")
    parser.add_argument("--free", type=float, default=0, help="GiB of the card to leave; 0 is all")
    parser.add_argument("--skip", nargs="+", default=(), help="trainers that begin so")
    args, failed = parser.parse_args(), False
    full = args.size == "full"
    wanted = {k: v for k, v in jobs(full).items() if not k.startswith(tuple(args.skip))}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        base = Path(name)
        stock(base, with_omnigen=full and "Omni²" in wanted)
        print("| Trainer | Seconds a step | Peak of tensors, GB | Of the card, GB |")
        with leaving_free(args.free), serve(base, base / "output") as server:
            for title, graph in wanted.items():
                print(f"| {title} | {(cells := measure(server, graph, args.free))} |", flush=True)
                failed |= cells.startswith("FAILED")
    sys.exit(failed)


if __name__ == "__main__":
    main()
