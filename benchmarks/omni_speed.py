"""Omni² beside diffusers' OmniGen transformer, on the same tokens and steps.

With --count, no GPU is needed: one step runs on tensors with no values, and its work is counted.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import torch
from diffusers import OmniGenTransformer2DModel
from measuring import DEVICE, DTYPE, GB, best_of, peak_growth, randomise
from torch.overrides import TorchFunctionMode
from torch.utils.flop_counter import FlopCounterMode

from omnipano.omni_core.generation import Request, generate, plan
from omnipano.omni_core.model.config import OmniConfig
from omnipano.omni_core.model.prefix import token_count
from omnipano.omni_core.model.transformer import OmniTransformer
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.omni_core.weights.loading import ModelSpec, load_model
from omnipano.omni_core.weights.metadata import ModelMetadata
from support import omnigen
from support.card import tensors_in

# Width, layers and a view's latent side. Mid is as many tokens for each channel as the real model.
SIZES = {"toy": (96, 2, 4), "mid": (768, 2, 16), "full": (3072, 32, 32)}
PROMPT, NEGATIVE = "Remove the sofa.", "x" * 60  # about as many bytes as the real ones have tokens
OMNIGEN = OmniConfig(3072, 8192, 32, 32, 32064, (1.0,) * 48, (1.0,) * 48)
META = torch.device("meta")
PRODUCTS = {"linear", "conv2d", "scaled_dot_product_attention"}


class Work(TorchFunctionMode):
    """Counts the calls that compute, and the bytes that all but the products read and write."""

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_function__(self, function, _, args=(), kwargs=None):
        result, name = function(*args, **kwargs or {}), function.__name__
        given, made = tensors_in((args, kwargs)), tensors_in(result)
        if name == "__setitem__":
            self.counts.update(calls=1, bytes=2 * given[-1].nbytes)
            return result
        storages = {each.untyped_storage()._cdata for each in given}
        is_view = all(each.untyped_storage()._cdata in storages for each in made)
        is_in_place = name.endswith("_") and not name.startswith("__")
        if is_in_place or not (is_view or "empty" in name):
            size = 0 if name in PRODUCTS else sum(each.nbytes for each in (*given, *made))
            self.counts.update(calls=1, bytes=size)
        return result


def build(size):
    width, layers, _ = SIZES[size]
    heads = {"num_attention_heads": width // 96, "num_key_value_heads": width // 96}
    shape = {"hidden_size": width, "intermediate_size": width * 8 // 3, "num_layers": layers}
    words = {"vocab_size": 32064 if size == "full" else omnigen.VOCAB}
    rope = {"short_factor": [1.0] * 48, "long_factor": [1.0] * 48}
    settings = {**omnigen.SHARED, **heads, **shape, **words, "rope_scaling": rope}
    with torch.device("meta"):
        return OmniGenTransformer2DModel(**settings, pos_embed_max_size=192)


def plan_for(model, size, task, **settings):
    shape = (6, 4, SIZES[size][2], SIZES[size][2])
    images = [torch.randn(shape)] if task == "edit" else []
    return plan(model, Request(PROMPT, NEGATIVE, **settings), images, shape)


def diffusers_job(model, checked):
    """The branches one at a time and unpadded, which is less work than its pipeline's batch."""
    x, calls = omnigen.stack(checked.noise[0]).to(DEVICE, DTYPE), []
    for branch in checked.branches:
        ids, spans, mask, places = omnigen.sequence(
            branch.prefix.pieces, token_count(checked.noise)
        )
        images = [omnigen.stack(piece).to(x) for piece in branch.prefix.pieces if piece.ndim > 1]
        calls.append((ids.to(DEVICE), images, {0: spans}, mask.to(DEVICE), places.to(DEVICE)))
    return lambda: [
        model(x, x.new_tensor([t]), *call) for t in checked.times[:-1] for call in calls
    ]


def counted_flops(model, checked):
    """Of the layers' products and their attention."""
    config, total = model.config, 0
    width, noisy = config.hidden_size, token_count(checked.noise) + 1
    per_token = 2 * width * (4 * width + 3 * config.intermediate_size)
    counts = []

    def note(_module, inputs):
        counts.extend(cache.layers[0].keys.shape[2] for cache in inputs[2:])

    with model.network.register_forward_pre_hook(note):
        generate(model.network, checked, DEVICE)
    for prefix in (len(branch.prefix.order) for branch in checked.branches):
        total += prefix * (per_token + 4 * width * prefix)
    return total + sum(noisy * (per_token + 4 * width * (prefix + noisy)) for prefix in counts)


def work_of(network, checked):
    """The FLOPs of a generation, its calls that compute, and its bytes outside the products."""
    no_values = patch("omnipano.omni_core.generation._require_finite"), patch("torch.Tensor.cpu")
    with no_values[0], no_values[1], FlopCounterMode(display=False) as flops, Work() as work:
        generate(network, checked, META)
    return torch.tensor([flops.get_total_flops(), work.counts["calls"], work.counts["bytes"]])


def count_work():
    """One guided step at full size in bf16, as two steps less one."""
    spec = ModelSpec(OMNIGEN, omnigen.tiny_tokenizer(), ModelMetadata())
    with META:
        network = OmniTransformer(OMNIGEN, dtype=torch.bfloat16).bfloat16()
    for layer in network.modules():
        if isinstance(layer, torch.nn.RMSNorm):
            layer.float()
    print("| One guided step | TFLOP | Calls that compute | GB outside the products |")
    for task in ("text", "edit"):
        one, two = (work_of(network, plan_for(spec, "full", task, steps=n)) for n in (1, 2))
        flops, calls, size = two - one
        print(f"| {task} | {flops / 1e12:.1f} | {calls} | {size / GB:.1f} |")


def compare(model, theirs, size, steps, rounds):
    print(f"\n| {size}, {steps} steps | Ours, s | diffusers, s | Ratio | Fast, s | Its FLOPs |")
    for task in ("text", "edit"):
        full = plan_for(model, size, task, steps=steps)
        fast = plan_for(model, size, task, steps=steps, fast=True)
        times = best_of(
            rounds,
            ours=lambda full=full: generate(model.network, full, DEVICE),
            theirs=diffusers_job(theirs, full),
            fast=lambda fast=fast: generate(model.network, fast, DEVICE),
        )
        share = counted_flops(model, fast) / counted_flops(model, full)
        ours, other, quick = times.values()
        cells = " | ".join(f"{value:.2f}" for value in (ours, other, other / ours, quick))
        print(f"| {task} | {cells} | {share:.0%} |")


def load_and_step(folder, size, caps):
    """Private memory leaves out the mapped file, whose pages the system may drop at will."""
    loaded = []
    taken, peak = peak_growth(
        lambda: loaded.append(load_model(open_checkpoint(folder), dtype=DTYPE))
    )
    model, stored = loaded[0], sum(file.stat().st_size for file in folder.rglob("*.safetensors"))
    print(
        f"\nLoading {stored / GB:.2f} GB: {taken:.1f} s, and {peak / GB:.2f} GB of private memory"
    )
    model.network.to(DEVICE)
    for cap in caps:
        if cap:
            total = torch.cuda.get_device_properties(DEVICE).total_memory
            torch.cuda.empty_cache()
            torch.cuda.set_per_process_memory_fraction(cap * 2**30 / total)
        for task in ("text", "edit"):
            checked = plan_for(model, size, task, steps=1)
            try:
                taken, peak = peak_growth(lambda c=checked: generate(model.network, c, DEVICE))
                said = f"{taken:.1f} s, and {peak / GB:.2f} GB beside the weights"
            except torch.cuda.OutOfMemoryError:
                said = "out of memory"
            print(f"One guided {task} step{f', in {cap} GiB' if cap else ''}: {said}", flush=True)
    if any(caps):
        torch.cuda.set_per_process_memory_fraction(1.0)
    return model


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="mid")
    parser.add_argument("--steps", type=int, default=50, help="0 only loads and takes one step")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--caps", type=int, nargs="*", default=[], help="GiB of a GPU to try in")
    parser.add_argument("--count", action="store_true", help="count the work, and time nothing")
    args = parser.parse_args()
    if args.count:
        count_work()
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        omnigen.save_diffusers(randomise(build(args.size), torch.bfloat16, "cpu"), Path(name))
        model = load_and_step(Path(name), args.size, [0, *args.caps])
        if args.steps:
            compare(model, randomise(build(args.size)), args.size, args.steps, args.rounds)


if __name__ == "__main__":
    main()
