"""Count what a size of the starters' recipe costs, on tensors with no values and with no GPU."""

import argparse
import sys
from pathlib import Path

import torch
from measuring import GB, Tally
from torch.utils.flop_counter import FlopCounterMode
from unet_speed import sdxl_vae

from omnipano.omni_core.model.prefix import token_count
from omnipano.omni_core.prompts import tokenize
from omnipano.omni_core.rooms.pairs import vocabulary
from omnipano.omni_core.views import latent_shape
from omnipano.sphere_core.asig.training.bases import starter_base
from omnipano.sphere_core.asig.training.denoising import predict
from omnipano.sphere_core.geometry import Icosahedron
from omnipano.sphere_core.vae.codec import STRIDE
from omnipano.sphere_core.vae.kl_autoencoder import KLAutoencoder

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes.network import build_network, build_tokenizer
from recipes.plan import SIZES, OmniSize

META = torch.device("meta")


def count(title: str, job) -> None:
    """Print a job's operations, and the most bytes of fp32 tensors that it adds."""
    with FlopCounterMode(display=False) as counter, Tally() as tally:
        job()
    print(
        f"| {title} | {counter.get_total_flops() / 1e9:.0f} | {tally.peak / GB:.2f} |", flush=True
    )


def count_omni(size: OmniSize) -> None:
    tokenizer = build_tokenizer(vocabulary())
    network = build_network(size, tokenizer.get_vocab_size()).to(META)
    latents = torch.empty(1, *latent_shape(size.layout), device=META)

    def learn(images):
        prefix = tokenize(tokenizer, "Remove the sofa on my left.", images)
        cache = network.prefill([prefix], token_count(latents), META)
        network(latents, torch.empty(1, device=META), cache).mean().backward()

    count("Train Omni² on one text", lambda: learn([]))
    count("Train Omni² on one edit", lambda: learn([latents[0]]))
    weights = sum(each.numel() for each in network.state_dict().values())
    print(f"Omni² has {weights:,} weights, which are {2 * weights / 2**20:.1f} MiB in fp16.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="full")
    size = SIZES[parser.parse_args().size]
    vae, side = KLAutoencoder(sdxl_vae().state_dict()), Icosahedron.at_level(size.unet.level).size
    views = torch.empty(6, 3, size.omni.view_size, size.omni.view_size, device=META)
    patches = torch.empty(10, 3, STRIDE * side, STRIDE * side, device=META)
    base, encode_text = starter_base(trained=False)
    base.unet.to(META)
    noisy, times = torch.empty(10, 4, side, side), torch.zeros(10)

    print("| Job | GFLOP | GB in fp32 |")
    count("Encode six views", lambda: vae.encode(views))
    count("Encode ten patches", lambda: vae.encode(patches))
    texts = [encode_text("red walls")]
    count("Train ASIG on one scene", lambda: predict(base, noisy, times, texts).mean().backward())
    count_omni(size.omni)


if __name__ == "__main__":
    main()
