"""Count the peak bytes of tensors at full size, weights included, with no values and no GPU.

A card needs about 1 GB more, for CUDA itself, its kernels' scratch space and fragments.
"""

import math

import torch
from measuring import GB, Tally, randomise
from omni_speed import OMNIGEN, plan_for
from torch._subclasses import FakeTensorMode
from unet_speed import sdxl_vae, unet_inputs

from omnipano.omni_core.model.prefix import token_count
from omnipano.omni_core.model.transformer import OmniTransformer
from omnipano.omni_core.training.finetune import add_lora
from omnipano.omni_core.weights.loading import ModelSpec
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.asig import autoencoder, padding
from omnipano.sphere_core.asig.field import Field, FieldConfig
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.patchwise import WORKING_CHANNELS
from omnipano.sphere_core.asig.rendering import decode_sphere
from omnipano.sphere_core.asig.training.unet import make_trainable
from support import omnigen
from support.card import CUDA, Card
from support.diffusion import full_sdxl

CPU, BF16 = torch.device("cpu"), torch.bfloat16
SHRINK = 1024


def count(title, module, dtype, job):
    """`module` is on the meta device."""
    module.to(dtype).requires_grad_(False)
    with FakeTensorMode(allow_non_fake_inputs=True):
        state = {key: torch.empty(w.shape, dtype=w.dtype) for key, w in module.state_dict().items()}
        module.load_state_dict(state, assign=True)
        del state
        with Tally() as tally:
            tally.add(list(module.state_dict().values()))
            job(module)
    print(f"| {title} | {tally.peak / GB:.1f} |", flush=True)


def one_step(module, loss):
    """With AdamW's two moments in place, as from the second step on."""
    trained = [weight for weight in module.parameters() if weight.requires_grad]
    moments = [torch.empty(2, *weight.shape) for weight in trained]
    for weight in trained:
        weight.grad = torch.zeros_like(weight)
    with torch.autocast("cpu", BF16):
        value = loss()
    value.backward()
    del moments


def omni(title, task, train=False, dtype=BF16):
    checked = plan_for(ModelSpec(OMNIGEN, omnigen.tiny_tokenizer(), ModelMetadata()), "full", task)
    with torch.device("meta"):
        network = OmniTransformer(OMNIGEN, dtype=dtype)
    if train:
        add_lora(network, 16)

    def job(network):
        def velocity(*caches):
            noisy = checked.noise.expand(len(caches), -1, -1, -1, -1)
            return network(noisy, torch.zeros(len(caches)), *caches)

        def read(branch):
            return network.prefill([branch.prefix], token_count(checked.noise), CPU)

        if not train:
            return velocity(*map(read, checked.branches))
        network.recompute = True
        for name, weight in network.named_parameters():
            weight.requires_grad_("lora_" in name)
        return one_step(network, lambda: velocity(read(checked.branches[0])).square().mean())

    count(title, network, dtype, job)


def asig_training(level, rank):
    unet, side = full_sdxl(), 2 ** (level + 1)
    make_trainable(unet, rank, True, BF16)
    names = {name for name, weight in unet.named_parameters() if weight.requires_grad}

    def job(unet):
        for name, weight in unet.named_parameters():
            weight.requires_grad_(name in names)
        args, options = unet_inputs(10, 4, side, side, device=CPU)
        with seam_aware(unet):
            one_step(unet, lambda: unet(*args, **options).sample.square().mean())

    kind = f"rank {rank}" if rank else "every weight"
    count(
        f"ASIG training on SDXL, level {level}, {kind}", unet, BF16 if rank else torch.float32, job
    )


def level_6(title, dtype, patchwise_from=0):
    with torch.device("meta"):
        both = torch.nn.ModuleList([sdxl_vae(), Field(FieldConfig())])

    def job(both):
        vae = autoencoder.SphereVae(both[0], CPU, dtype, None, patchwise_from)
        if title.startswith("Encode"):
            return vae.encode(torch.empty(10, 3, 1024, 1024))
        return decode_sphere(vae, torch.empty(10, 4, 128, 128), both[1])

    count(title, both, dtype, job)


def level_6_on_a_card(sizes):
    """The bytes that its decode moves, on simulated cards with `sizes` GiB free for tensors.

    That card needs values, so the maps and the room beside the weights are `SHRINK` times less.
    """
    side, card = 1024 // math.isqrt(SHRINK), Card()
    module, field = randomise(sdxl_vae(), BF16, CPU), Field(FieldConfig())

    def has_room():
        return card.capacity - card.used > WORKING_CHANNELS * side**2 * BF16.itemsize

    print("\n| GiB free for tensors | GB moved by a decode of level 6 |")
    with card.plugged_in():
        vae = autoencoder.SphereVae(module.to(CUDA), CUDA, BF16, has_room, patchwise_from=0)
        field.to(CUDA)
        weights = card.used
        for gibibytes in sizes:
            card.capacity = weights + (gibibytes * 2**30 - weights) // SHRINK
            card.counts.clear()
            decode_sphere(vae, torch.randn(10, 4, side // 8, side // 8), field)
            print(f"| {gibibytes} | {SHRINK * card.counts['bytes'] / GB:.1f} |", flush=True)


def main() -> None:
    autoencoder.require_finite = lambda values: values  # there are no values to check
    for size in (16, 32, 64, 128, 256, 512, 1024):  # nor could these be solved without any
        padding.corner_sources(size, CPU)
        padding.own_ranks(size, CPU)
    print("| Job | GB |")
    with torch.no_grad():
        omni("Omni² text, bf16", "text")
        omni("Omni² edit, bf16", "edit")
        level_6("Decode level 6 with the field, bf16", BF16)
        level_6("The same, all at once", BF16, 10**9)
        level_6("Decode level 6 with the field, fp32", torch.float32)
        level_6("Encode level 6, bf16", BF16)
    omni("Omni² LoRA training on edits, bf16", "edit", train=True)
    for level, rank in ((5, 32), (6, 32), (6, 0)):
        asig_training(level, rank)
    with torch.no_grad():
        level_6_on_a_card((16, 7, 6, 5, 4))


if __name__ == "__main__":
    main()
