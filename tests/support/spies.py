"""Custom nodes for the test server, which watch what a sampler is given, or denoise exactly."""

import math
from functools import cache

import torch
from torch.nn import functional as F

EVENTS = []


def nodes_of(**inputs):
    return classmethod(lambda cls: {"required": {k: (v, {}) for k, v in inputs.items()}})


class PlainVae:
    """Cells of `ratio` pixels are their mean colour, in the model's scale. It logs each call."""

    def __init__(self, latent_format, ratio, deviation=0.25):
        self.format, self.ratio, self.deviation = latent_format, ratio, deviation

    def encode(self, image):
        EVENTS.append({"call": "encode"})
        cells = (F.avg_pool2d(image.movedim(-1, 1), self.ratio) - 0.5) / self.deviation
        return self.format.process_out(F.pad(cells, [0] * 5 + [self.format.latent_channels - 3]))

    def decode(self, latent):
        EVENTS.append({"call": "decode"})
        cells = self.format.process_in(latent)[:, :3] * self.deviation + 0.5
        return F.interpolate(cells, scale_factor=self.ratio).movedim(1, -1).clamp(0, 1)

    def spacial_compression_encode(self):
        return self.ratio


class Spy:
    """Logs each picture's sigmas and batch, and the peak of each thing that lies over it."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL", "VAE"), "make", "tests"
    INPUT_TYPES = nodes_of(model="MODEL", nonce="STRING")

    def make(self, model, nonce):
        EVENTS.clear()
        spied, vae = model.clone(), PlainVae(model.model.latent_format, 8)

        def watch(executor, noise, latent, sampler, sigmas, *args, **kwargs):
            guider = executor.class_obj
            conds = guider.conds["positive"]
            patches = guider.model_options["transformer_options"].get("patches", {})
            references = [r for cond in conds for r in cond.get("reference_latents", ())]
            shown = {
                "hint": [c["control"].cond_hint_original for c in conds if "control" in c],
                "mask": [cond["mask"] for cond in conds if "mask" in cond],
                "reference": [vae.format.process_in(r)[:, :3] / 4 + 0.5 for r in references],
                "patch": [patch.image for patch in patches.get("double_block", ())],
            }
            peaks = {k: max((float(t.max()) for t in v), default=0) for k, v in shown.items()}
            own = [torch.equal(r, latent) for r in references]
            settings = {"cfg": guider.cfg, "sampler": sampler.sampler_function.__name__}
            event = {"call": "sample", "sigmas": sigmas.tolist(), "own": own, **peaks, **settings}
            EVENTS.extend([event | {"batch": len(latent)}] * len(latent))
            return executor(noise, latent, sampler, sigmas, *args, **kwargs)

        spied.add_wrapper_with_key("outer_sample", "spy", watch)
        return spied, vae


class Oversized:
    """A model that says it is so large that no batch fits beside it."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL",), "make", "tests"
    INPUT_TYPES = nodes_of(model="MODEL")

    def make(self, model):
        oversized = model.clone()
        oversized.size = 2**50
        return (oversized,)


class Underestimated:
    """A model that runs out of memory at the end of any run of more than `most` pictures."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL",), "make", "tests"
    INPUT_TYPES = nodes_of(model="MODEL", most="INT")

    def make(self, model, most):
        def run(executor, noise, *args, **kwargs):
            result = executor(noise, *args, **kwargs)
            if len(noise) > most:
                raise torch.OutOfMemoryError("Allocation on device")
            return result

        limited = model.clone()
        limited.add_wrapper("outer_sample", run)
        return (limited,)


class Loads:
    """Counts on the simulated card how often ComfyUI loads a model, and how often it samples."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL",), "make", "tests"
    INPUT_TYPES = nodes_of(model="MODEL")

    def make(self, model):
        counted, counts = model.clone(), torch.simulated_card.counts

        class Counting(type(model)):
            def partially_load(self, *args, **kwargs):
                counts["preparations"] += 1
                return super().partially_load(*args, **kwargs)

        counted.__class__ = Counting
        counted.add_callback("on_pre_run", lambda _: counts.update(runs=1))
        return (counted,)


class Events:
    RETURN_TYPES, FUNCTION, CATEGORY, OUTPUT_NODE = (), "look", "tests", True
    INPUT_TYPES = nodes_of(after="IMAGE")

    def look(self, after):
        return {"ui": {"events": list(EVENTS)}}


@cache
def spectrum(size, fov, parts):
    """Of a Gaussian field's covariance over a view, at unit variance."""
    steps = ((torch.arange(size) + 0.5) * 2 / size - 1) * math.tan(math.radians(fov / 2))
    rays = F.normalize(F.pad(torch.cartesian_prod(steps, steps), [0, 1], value=1), dim=1)
    distances = torch.cdist(rays, rays)
    covariance = sum(d**2 * torch.exp(-0.5 * (distances / length) ** 2) for d, length in parts)
    power, basis = torch.linalg.eigh(covariance / sum(d**2 for d, _ in parts))
    return power[power > 1e-3], basis[:, power > 1e-3]


class Exact:
    """Puts the exact denoiser of a Gaussian field in a flow model's place. Latents are pixels."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL", "VAE"), "make", "tests"
    INPUT_TYPES = nodes_of(model="MODEL", size="INT", fov="FLOAT", parts="STRING")

    def make(self, model, size, fov, parts):
        parts = tuple(tuple(map(float, part.split())) for part in parts.split(","))
        power, basis = (each.to(model.load_device) for each in spectrum(size, fov, parts))
        exact = model.clone()

        def denoise(_, noisy, sigma, *args, **kwargs):
            kept, noise = 1 - sigma[0], sigma[0]
            gain = kept * power / (kept**2 * power + noise**2)
            clean = ((noisy[:, :3].flatten(2) @ basis) * gain) @ basis.T
            return F.pad(clean.view_as(noisy[:, :3]), [0] * 5 + [noisy.shape[1] - 3])

        exact.add_wrapper_with_key("apply_model", "exact", denoise)
        return exact, PlainVae(model.model.latent_format, 1, math.hypot(*(d for d, _ in parts)))


class Rotations:
    """Reports, for one step under a wrap, each token's position and its angles in every band."""

    RETURN_TYPES, FUNCTION, CATEGORY, OUTPUT_NODE = (), "look", "tests", True
    INPUT_TYPES = nodes_of(model="MODEL", text="CONDITIONING", latent="LATENT")

    def look(self, model, text, latent):
        import comfy.sample
        from comfy.ldm.flux.layers import EmbedND
        from torch.utils.flop_counter import FlopCounterMode

        (layer,) = (m for m in model.model.modules() if isinstance(m, EmbedND))
        calls, latent = [], latent["samples"]
        # The wrap's hook comes later, and rewrites this very tensor.
        with layer.register_forward_hook(lambda _, ids, out: calls.append((ids[0], out))):
            settings = 1, 1, "euler", "simple", text, text, latent
            with FlopCounterMode(display=False) as flops:
                comfy.sample.sample(model, latent, *settings, disable_pbar=True)
        ids, rotations = (torch.cat(parts, axis) for parts, axis in zip(zip(*calls), (1, 2)))  # noqa: B905
        angles = rotations[0, 0, ..., 1, 0].atan2(rotations[0, 0, ..., 0, 0])
        report = {"ids": ids[0].tolist(), "angles": angles.tolist(), "axes": layer.axes_dim}
        return {
            "ui": {"rope": [{**report, "theta": layer.theta, "flops": flops.get_total_flops()}]}
        }


class BlockAngles:
    """The angles (tokens, bands) that a video model's first block is given, in one step."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MASK",), "look", "tests"
    INPUT_TYPES = nodes_of(model="MODEL", text="CONDITIONING", latent="LATENT")

    def look(self, model, text, latent):
        import comfy.sample
        from torch.utils._pytree import tree_leaves

        network, given, latent = model.model.diffusion_model, [], latent["samples"]
        block = (getattr(network, "blocks", None) or network.transformer_blocks)[0]
        with block.register_forward_pre_hook(lambda _, *all_: given.append(all_), with_kwargs=True):
            settings = 1, 1, "euler", "simple", text, text, latent
            comfy.sample.sample(model, latent, *settings, disable_pbar=True, seed=0)
        tensors = (each for each in tree_leaves(given) if torch.is_tensor(each))
        rotations = next(each for each in tensors if each.ndim == 6)[0].flatten(1, 2).float()
        return (rotations[..., 1, 0].atan2(rotations[..., 0, 0]),)


class Streams:
    """A latent with an empty sound of some shape after its video, or the parts of such a one."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("LATENT", "LATENT", "LATENT"), "make", "tests"
    INPUT_TYPES = nodes_of(latent="LATENT", shape="STRING")

    def make(self, latent, shape):
        from comfy.nested_tensor import NestedTensor

        samples = latent["samples"]
        if not samples.is_nested:
            samples = NestedTensor([samples, torch.zeros(*map(int, shape.split()))])
        return tuple({"samples": each} for each in (samples, *samples.unbind()))


class Frames:
    """A latent's planes (T, 3, H, W) as an IMAGE, which lets a test give exact frames."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("IMAGE",), "make", "tests"
    INPUT_TYPES = nodes_of(x="LATENT")

    def make(self, x):
        return (x["samples"].movedim(1, -1),)


SPIES = (
    Spy,
    Oversized,
    Underestimated,
    Loads,
    Events,
    Exact,
    Rotations,
    BlockAngles,
    Streams,
    Frames,
)
NODE_CLASS_MAPPINGS = {each.__name__: each for each in SPIES}
