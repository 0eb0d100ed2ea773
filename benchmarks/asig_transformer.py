"""Train a small Flux on ray-cast rooms through the ASIG Trainer node, and score its borders.

ComfyUI also loads this file, as the custom node that makes the network.
"""

import argparse
import shutil
import sys
from pathlib import Path

ROOMS, STEPS = 48, 1500


def small_flux(disable_dynamic=False):
    """Four random blocks of width 128, on the SDXL VAE's latents."""
    import comfy.latent_formats

    from support.architectures import ARCHITECTURES, FLUX, tiny_model

    config = FLUX | {"in_channels": 4, "out_channels": 4, "depth": 2, "depth_single_blocks": 2}
    model = tiny_model(ARCHITECTURES["flux dev"]._replace(config=config))
    model.model.latent_format = comfy.latent_formats.SDXL()
    model.cached_patcher_init = small_flux, ()
    return model


class SmallFlux:
    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL",), "make", "benchmarks"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {}}

    def make(self):
        return (small_flux(),)


NODE_CLASS_MAPPINGS = {"SmallFlux": SmallFlux}


def main() -> None:
    root = Path(__file__).parents[1]
    sys.path += [str(root / "scripts"), str(root / "tests")]
    from plain_rooms import rooms

    from harness.server import serve
    from recipes.scores import border_step
    from support.flow_training import trained_and_sampled
    from support.graphs import node, ours, run_latent

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("work", type=Path, help="a folder for the data, the LoRA and pictures")
    work = parser.parse_args().work.resolve()

    for path, caption in rooms(work / "input" / "rooms", ROOMS).items():
        if not path.with_suffix(".txt").exists():
            path.with_suffix(".txt").write_text(caption, encoding="utf-8")
    (work / "custom_nodes").mkdir(exist_ok=True)
    for file in (__file__, root / "tests" / "support" / "architectures.py"):
        shutil.copy(file, work / "custom_nodes")
    graph = trained_and_sampled("flux dev", "rooms", steps=STEPS, learning_rate=3e-3)
    graph |= {"flux": node("SmallFlux"), "vae": node("VAELoader", vae_name="sdxl_vae.safetensors")}
    sizes = {"dataset": "rooms", "level": 3, "rank": 64, "batch_size": 2}
    graph["trainer"]["inputs"] |= {"model": ["flux", 0], "vae": ["vae", 0], **sizes}
    graph["sphere"]["inputs"]["vae"], graph["empty"]["inputs"]["level"] = ["vae", 0], 3
    graph["probe"] = ours("Save", panorama=["render", 0], filename_prefix="padded")
    graph["sampler"]["inputs"] |= {"steps": 25, "cfg": 1, "scheduler": "simple"}
    options = ["--bf16-vae"]
    with serve(
        work, work / "output", "omnipano", {"PYTHONPATH": str(root / "tests")}, options
    ) as it:
        it.wait(it.queue({name: graph[name] for name in ("tiny", "flux", "vae", "trainer")}), 7200)
        for seed in range(4):
            inputs = graph["sampler"]["inputs"] | {"seed": seed}
            padded = run_latent(it, graph | {"sampler": ours("SAPSampler", **inputs)})
            inputs["latent_image"] = inputs.pop("latent")
            apart = {k: v for k, v in graph.items() if k not in ("sphere", "render", "probe")}
            plain = run_latent(it, apart | {"sampler": node("KSampler", **inputs)})
            print(f"Border step: {border_step(padded):.2f} padded, {border_step(plain):.2f} apart")


if __name__ == "__main__":
    main()
