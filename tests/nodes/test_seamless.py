"""The nodes for any checkpoint, on tiny native models."""

import uuid

import psutil
import pytest
import torch

from harness.server import PromptError
from omnipano.sphere_core.metrics import seam_ratio
from support.graphs import node, ours, pixels, put, run_latent, stored, template, value_at
from support.shrinking import shrunk
from support.sphere import cap, erp_rays, waves

ROUNDING = 0.02 if torch.cuda.is_available() else 1e-4  # on a GPU, ComfyUI computes in fp16
NOISE = torch.randn(1, 16, 32, 64, generator=torch.Generator().manual_seed(0))
SMALL = NOISE[:, :4, :8, :16]
SD15, FLUX, VAE = ["0", 0], ["flux", 0], ["0", 2]
TEXTS = {"positive": ["text", 0], "negative": ["text", 0]}
SAMPLING = {"steps": 2, "cfg": 1, "sampler_name": "euler", "scheduler": "normal"}
MODELS = {
    "0": node("CheckpointLoaderSimple", ckpt_name="tiny_sd15.safetensors"),
    "flux": node("UNETLoader", unet_name="tiny_flux.safetensors", weight_dtype="default"),
    "text": node("CLIPTextEncode", clip=["0", 1], text="a hall"),
}


def denoised(server, latent, model=SD15, method=None, hint=None, **extra):
    """The last of four steps from this very latent, wrapped if there is a `method`."""
    graph = {**MODELS, "noise": stored(server, latent), **extra}
    texts = dict(TEXTS)
    if method:
        graph["wrap"], model = ours("WrapModel", model=model, method=method), ["wrap", 0]
    if hint is not None:
        graph["hint"] = ours("Load", image=put(server, f"{uuid.uuid4().hex}.png", hint))
        graph["net"] = node("ControlNetLoader", control_net_name="tiny.safetensors")
        graph["control"] = node(
            "ControlNetApply",
            conditioning=["text", 0],
            control_net=["net", 0],
            image=["hint", 0],
            strength=1,
        )
        texts["positive"] = ["control", 0]
    rest = {"add_noise": "disable", "noise_seed": 0, "start_at_step": 3, "end_at_step": 4}
    graph["sampler"] = node(
        "KSamplerAdvanced",
        model=model,
        latent_image=["noise", 0],
        return_with_leftover_noise="disable",
        **rest,
        **texts,
        **{**SAMPLING, "steps": 4, "scheduler": "simple"},
    )
    graph["saver"] = node(
        "SaveLatent", samples=["sampler", 0], filename_prefix=f"latents/{uuid.uuid4().hex}"
    )
    return run_latent(server, graph)


def decoded(server, latent, tile=0, stock=False):
    decoder = (
        node("VAEDecode", samples=["1", 0], vae=VAE)
        if stock
        else ours("WrapDecode", latent=["1", 0], vae=VAE, tile=tile)
    )
    return pixels(
        *server.run(
            {
                **MODELS,
                "1": stored(server, latent),
                "2": decoder,
                "3": ours("Save", panorama=["2", 0]),
            }
        )
    )


def repainted(server, picture, mask=None, model=SD15, extra=None, **inputs):
    graph = {
        **MODELS,
        **(extra or {}),
        "1": ours("Load", image=put(server, "repaint.png", picture)),
    }
    if mask is not None:
        graph["m"] = ours("Load", image=put(server, "repaint mask.png", mask))
        graph["mask"], inputs["mask"] = (
            node("ImageToMask", image=["m", 0], channel="red"),
            ["mask", 0],
        )
    usual = {
        "strength": 0.3,
        "seed": 0,
        "rounds": 1,
        "view_size": 64,
        "fov": 100,
        "width": 0,
        "vae": VAE,
    }
    graph["2"] = ours(
        "Repaint", panorama=["1", 0], model=model, **{**usual, **TEXTS, **SAMPLING, **inputs}
    )
    return pixels(*server.run({**graph, "3": ours("Save", panorama=["2", 0])}))


def jump(picture):
    """The largest step between two columns, over that at the same place in other latent cells."""
    steps = (picture - picture.roll(1, -1)).abs().mean((0, 1, 2)).view(-1, 8)
    return float((steps / steps.mean(0)).max())


def worst_column(picture, reference):
    """The greatest mean error of any column."""
    return (picture - reference).abs().mean((0, 1, 2)).max()


def upstream_of(key, graph):
    """A node, and only those that it needs."""
    needed = {key: graph[key]}
    for link in graph[key]["inputs"].values():
        if isinstance(link, list):
            needed |= upstream_of(link[0], graph)
    return needed


def test_decoding_leaves_no_line_at_the_wrap_or_between_tiles(server):
    latent = NOISE[:, :4]

    whole, rolled, tiled = (
        decoded(server, latent),
        decoded(server, latent.roll(32, -1)),
        decoded(server, latent, 128),
    )
    stock, stock_rolled = (
        decoded(server, each, stock=True) for each in (latent, latent.roll(32, -1))
    )

    stock_error = (stock - stock_rolled.roll(-256, -1)).abs().max()
    assert (whole - rolled.roll(-256, -1)).abs().max() < 2 / 255 < 0.05 < stock_error
    assert max(seam_ratio(whole), seam_ratio(tiled)) < 1.1 < 2 < seam_ratio(stock)
    assert jump(tiled) < 1.05 * jump(whole) < 2 < jump(stock)
    # A mean over the picture would hide a few spoilt columns, so each column is held to the limit.
    limit = 0.1 * whole.std()
    assert worst_column(tiled, whole) < limit < worst_column(stock, whole)


@pytest.mark.parametrize("model", ["sdxl", "z_image", "krea2", "qwen", "flux_lora"])
def test_a_template_decodes_as_on_a_cylinder_which_a_stock_decoder_does_not(server, model):
    """A seam ratio can't tell: with these VAEs, even a stock decode may score below 1."""
    graph = shrunk(template(f"{model}_text_to_360"))
    (decoder,) = (key for key, part in graph.items() if part["class_type"].endswith("Decode"))
    graph = upstream_of(decoder, graph)
    inputs = graph[decoder]["inputs"]
    latent = value_at(server, graph, inputs.get("latent") or inputs["samples"])

    def by_stock_decoder(samples):
        decode = node("VAEDecode", samples=["given", 0], vae=inputs["vae"])
        extended = graph | {"given": stored(server, samples), "stock": decode}
        return value_at(server, extended, ["stock", 0]).movedim(-1, 1)

    found = value_at(server, graph, [decoder, 0]).movedim(-1, 1)

    _, cylinder, _ = by_stock_decoder(torch.cat(3 * [latent], -1)).chunk(3, -1)
    limit = 0.1 * cylinder.std()
    assert worst_column(found, cylinder) < limit < worst_column(by_stock_decoder(latent), cylinder)


def test_encoding_commutes_with_a_roll_and_scales_an_odd_size(server):
    picture = waves(erp_rays(256))

    def encoded(image):
        load = ours("Load", image=put(server, "encode.png", image))
        saver = node("SaveLatent", samples=["2", 0], filename_prefix=f"latents/{uuid.uuid4().hex}")
        return run_latent(
            server,
            {
                **MODELS,
                "1": load,
                "2": ours("WrapEncode", panorama=["1", 0], vae=VAE),
                "saver": saver,
            },
        )

    plain = encoded(picture)

    assert (encoded(picture.roll(128, -1)).roll(-16, -1) - plain).abs().max() < 0.05 * plain.std()
    assert (encoded(waves(erp_rays(254))) - plain).abs().mean() < 0.05 * plain.std()


def test_repainting_a_band_mends_a_step_and_touches_nothing_else(server):
    picture = (waves(erp_rays(512), 30) * 0.3 + torch.linspace(0.25, 0.45, 512)).mul(
        255
    ).round() / 255
    band = ((torch.arange(512) + 24) % 512 < 48).float().expand(1, 1, 256, -1)
    narrow = {"tiny": node("Tiny", name="sd15")}

    result = repainted(server, picture, band, ["tiny", 0], narrow, view_size=128, rounds=2)

    assert seam_ratio(result) <= 1.5 < 10 < seam_ratio(picture)
    assert torch.equal(result[..., 24:-24], picture[..., 24:-24])


def test_doubling_in_views_is_the_same_with_the_wrap_on_or_off(server):
    picture, doubling = waves(erp_rays(128)), {"width": 256, "view_size": 64, "fov": 0}
    wrap = {"wrap": ours("WrapModel", model=SD15)}

    off, on = (
        repainted(server, picture, **doubling),
        repainted(server, picture, None, ["wrap", 0], wrap, **doubling),
    )

    assert off.shape[-1] == 256 and seam_ratio(off) <= 1.5
    assert torch.equal(on, off)


@pytest.mark.parametrize("controlled", [False, True])
def test_rolling_the_noise_rolls_a_wrapped_unet_s_result(server, controlled):
    hint = waves(erp_rays(128))

    def error(method):
        first, second = (
            denoised(
                server,
                SMALL.roll(k, -1),
                SD15,
                method,
                hint.roll(8 * k, -1) if controlled else None,
            )
            for k in (0, 6)
        )
        return (second - first.roll(6, -1)).abs().max()

    assert error("exact if possible") < ROUNDING and error(None) > max(0.01, 10 * ROUNDING)


@pytest.mark.parametrize("kind", ["flux", "flux with a lora", "sd15 with a controlnet"])
def test_margins_equal_the_stock_model_on_a_widened_picture(server, kind):
    flux = kind.startswith("flux")
    latent, model = (NOISE[..., :8, :16], FLUX) if flux else (SMALL, SD15)
    extra, hint = {}, None if flux else waves(erp_rays(128))
    if "lora" in kind:
        extra["lora"] = node(
            "LoraLoaderModelOnly", model=FLUX, lora_name="tiny_flux.safetensors", strength_model=1
        )
        model = ["lora", 0]

    wrapped = denoised(server, latent, model, "wrapped margins", hint, **extra)

    plain = denoised(server, latent, model, None, hint, **extra)
    wide_hint = None if flux else torch.cat([hint, hint[..., :64]], -1)
    wide = denoised(
        server, torch.cat([latent, latent[..., :8]], -1), model, None, wide_hint, **extra
    )
    torch.testing.assert_close(wrapped[..., 6:], wide[..., 6:16], atol=max(1e-3, ROUNDING), rtol=0)
    torch.testing.assert_close(wrapped[..., :2], wide[..., 16:18], atol=max(1e-3, ROUNDING), rtol=0)
    assert (wrapped - plain).abs().max() > 0.01


def test_the_node_says_which_way_it_wraps(server):
    graph = {
        **MODELS,
        **{name: ours("WrapModel", model=link) for name, link in (("a", SD15), ("b", FLUX))},
    }
    graph |= {f"show {name}": node("PreviewAny", source=[name, 1]) for name in "ab"}

    outputs = server.wait(server.queue(graph))

    assert outputs["a"]["note"][0].startswith("Exact")
    assert outputs["b"]["note"][0].startswith("Periodic")


def test_nothing_leaks_and_no_weights_are_copied(server):
    process = psutil.Process(server.process.pid)
    before, picture = denoised(server, SMALL), decoded(server, SMALL, stock=True)
    used = process.memory_info().rss

    first, second = (denoised(server, SMALL, SD15, "exact if possible") for _ in range(2))
    grown = process.memory_info().rss - used
    decoded(server, SMALL)

    assert torch.equal(first, second) and not torch.equal(first, before)
    assert torch.equal(denoised(server, SMALL), before)
    assert torch.equal(decoded(server, SMALL, stock=True), picture)
    assert grown < 60e6  # the UNet is 108 MB


def test_an_inpainting_checkpoint_paints_the_mask_and_nothing_else(server):
    loader = {
        "u": node("UNETLoader", unet_name="tiny_inpainting.safetensors", weight_dtype="default")
    }
    mask, grey = cap(256, 0, 0, 25), torch.full((1, 3, 128, 256), 51 / 255)

    changed = (repainted(server, grey, mask.float(), ["u", 0], loader, strength=1) != grey).any(
        1, True
    )

    assert changed[mask].float().mean() > 0.9 and not changed[~mask].any()


def test_sky_and_ground_have_their_own_prompts(server):
    picture, sky = waves(erp_rays(128)), {"s": node("CLIPTextEncode", clip=["0", 1], text="clouds")}

    anew = {"strength": 1, "view_size": 32}

    with_sky = repainted(server, picture, extra=sky, sky=["s", 0], **anew)
    changed = with_sky != repainted(server, picture, **anew)

    assert changed[..., :8, :].any() and not changed[..., 26:, :].any()


@pytest.mark.parametrize(
    ("picture", "mask", "message"),
    [(0.5, 0.0, "mask marks nothing"), (0.0, 1.0, "would stay dark. Set strength to 1")],
)
def test_a_repaint_that_would_do_nothing_useful_is_refused(server, picture, mask, message):
    with pytest.raises(PromptError, match=message):
        repainted(server, torch.full((1, 3, 64, 128), picture), torch.full((1, 1, 64, 128), mask))
