"""Wrap Model, Wrap Encode and Wrap Decode on Wan, LTX and MiniMax H3, each at tiny size."""

import math

import av
import pytest
import torch

from harness.server import PromptError
from support.files import exiftool
from support.graphs import node, ours, stored, template, value_at
from support.shrinking import parts_of, shrunk
from support.sphere import erp_rays, waves

VAE, TOKENS, MARGINS = ["tiny", 2], 24, "wrapped margins"
ROUNDING = 0.02 if torch.cuda.is_available() else 1e-4  # on a GPU, ComfyUI computes in fp16
CHANNELS = {"wan": 16, "wan 2.2": 48, "ltx": 128, "minimax h3": 24}
SOUNDS = {"ltx 2": "1 8 3 16", "minimax h3": "1 32 2 8"}
SAMPLING = {"seed": 0, "steps": 1, "cfg": 1, "sampler_name": "euler", "scheduler": "simple"}


def noise(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(0))


def models(name, method="exact if possible"):
    return {
        "tiny": node("Tiny", name=name),
        "wrap": ours("WrapModel", model=["tiny", 0], vae=VAE, method=method),
        "words": node("CLIPTextEncode", clip=["tiny", 1], text=""),
        "first": node("EmptyImage", width=64, height=32, batch_size=1, color=0x406080),
    }


def image_to_video(name, method="exact if possible"):
    """A graph of core's own nodes for a first frame, and its links to a prompt and a latent."""
    token = 16 if name in ("wan i2v", "wan vace") else 32
    inputs = {"vae": ["wrap", 2], "width": TOKENS * token, "height": 2 * token, "length": 5}
    if name == "minimax h3":
        more = {"clip": ["tiny", 1], "prompt": "", "first_frame": ["first", 0]}
        start = node("MiniMaxH3ImageToVideo", **inputs | more)
        return models(name, method) | {"start": start}, ["start", 0], ["start", 1]
    inputs["batch_size"] = 1
    if name == "wan 2.2":
        start = node("Wan22ImageToVideoLatent", start_image=["first", 0], **inputs)
        return models(name, method) | {"start": start}, ["words", 0], ["start", 0]
    inputs |= {"positive": ["words", 0], "negative": ["words", 0]}
    kind, more = {
        "wan i2v": ("WanImageToVideo", {"start_image": ["first", 0]}),
        "wan vace": ("WanVaceToVideo", {"control_video": ["first", 0], "strength": 1}),
    }.get(name, ("LTXVImgToVideo", {"image": ["first", 0], "strength": 1, "length": 9}))
    graph = models(name, method) | {"start": node(kind, **inputs | more)}
    if name in SOUNDS:
        graph["streams"] = node("Streams", latent=["start", 2], shape=SOUNDS[name])
    return graph, ["start", 0], ["streams", 0] if name in SOUNDS else ["start", 2]


def sampler(model, text, latent, **more):
    texts = {"positive": text, "negative": text}
    return node("KSampler", model=model, latent_image=latent, denoise=1, **texts, **SAMPLING | more)


def turns(angles):
    """Angles as the nearest fraction of a turn, from -0.5 to 0.5."""
    return (angles / math.tau + 0.5) % 1 - 0.5


@pytest.mark.parametrize("name", ["wan i2v", "wan vace", "wan 2.2", "ltx", "ltx 2", "minimax h3"])
def test_the_rounded_bands_have_one_phase_at_both_edges(server, name):
    graph, text, latent = image_to_video(name)

    def angles(model, key):
        spy = node("BlockAngles", model=[model, 0], text=text, latent=latent)
        return value_at(server, graph | {key: spy}, [key, 0]).double()

    wrapped, stock = angles("wrap", "wrapped"), angles("tiny", "stock")  # so a leak would show

    # One more step from a row's last column leads to the right edge, which is its first column.
    row, stock_row = wrapped[-TOKENS:], stock[-TOKENS:]
    step, stock_step = (turns(each.diff(dim=0)) for each in (row, stock_row))
    gap, stock_gap = (turns(2 * each[-1] - each[-2] - each[0]).abs() for each in (row, stock_row))
    is_kept = (wrapped == stock).all(0)
    stock_turns = TOKENS * stock_step[0].abs()
    rounding = 2e-3  # of a turn: LTX's fp32 angles reach 15,708 radians
    assert gap[~is_kept].max() < rounding and stock_gap[~is_kept].max() > 0.3
    assert turns(math.tau * (step - step[0])).abs().max() < rounding
    assert turns(math.tau * (step - stock_step)).abs().max() < 0.5 / TOKENS + rounding
    assert 0.2 < stock_turns[gap > rounding].max() <= 0.5 and (~is_kept).sum() > 2
    if name == "minimax h3":  # its text, the first frame, the sound, and then the video
        text, first, sound, _ = (wrapped - stock).split([7, 2 * TOKENS, 16, 4 * TOKENS])
        assert not text.any() and not sound.any()
        assert turns(first[:TOKENS] - (row - stock_row)).abs().max() < rounding
        assert turns(wrapped - stock).abs().max() <= 0.25


def decoded(server, name, latent, kind="WrapDecode", tile=0):
    """The frames (T, H, W, 3) that a node gives."""
    decoder = {
        "WrapDecode": ours("WrapDecode", latent=["given", 0], vae=VAE, tile=tile),
        "stock": node("VAEDecode", samples=["given", 0], vae=VAE),
        "wrapped": node("VAEDecode", samples=["given", 0], vae=["wrap", 2]),
    }[kind]
    graph = models(name) | {"given": stored(server, latent), "it": decoder}
    return value_at(server, graph, ["it", 0])


@pytest.mark.parametrize("name", CHANNELS)
def test_decoding_a_rolled_latent_gives_the_rolled_video(server, name):
    cells, half, shift = 32, 16, 3
    latent = noise(1, CHANNELS[name], 2, 2, cells)

    def videos(kind, *rolls):
        """The videos of the rolled latent, each rolled back, as (pixels, latent columns)."""
        for roll in rolls:
            video = decoded(server, name, latent.roll(roll, -1), kind)
            yield video.unflatten(2, (cells, -1)).movedim(2, -1).flatten(0, -2).roll(-roll, -1)

    def error(first, second):
        return (first - second).abs().mean(0)

    plain, rolled, opposite = videos("WrapDecode", 0, shift, half)

    # The stock decoder's error in each column, when that lies far from the seam. It comes from
    # attention, and from MiniMax H3's own tiles.
    stock = [*videos("stock", 0, shift, half, half + shift)]
    near, far = error(*stock[:2]), error(*stock[2:])
    own_error = torch.cat([near[7:-9], far.roll(half)[7:-9]]).max()
    assert error(plain, rolled).max() < 1.25 * own_error + ROUNDING
    assert error(plain, opposite).max() < 1e-5 < 0.01 < error(stock[0], stock[2]).max()
    assert name == "minimax h3" or near.max() > 4 * own_error  # whose random ViT marks no edge


def test_a_clip_decodes_as_on_a_cylinder_whole_in_tiles_and_through_the_wrapped_vae(server):
    """LTX's decoder is all convolutions, so three copies side by side are an exact oracle."""
    latent = noise(2, 128, 2, 2, 32)

    _, cylinder, _ = decoded(server, "ltx", torch.cat(3 * [latent], -1), "stock").chunk(3, 2)

    def worst_column(*way):
        return (decoded(server, "ltx", latent, *way) - cylinder).abs().mean((0, 1, 3)).max()

    assert cylinder.shape == (18, 64, 1024, 3)
    assert max(worst_column("WrapDecode"), worst_column("wrapped")) < ROUNDING
    assert worst_column("WrapDecode", 512) < 0.1 * cylinder.std() < worst_column("stock")


def encoded(server, name, frames, encoder=None, **inputs):
    """The latent of frames (T, 3, H, W), and the note of the node that made it."""
    graph = models(name) | {
        "given": stored(server, frames),
        "frames": node("Frames", x=["given", 0]),
    }
    graph["it"] = encoder or ours("WrapEncode", panorama=["frames", 0], vae=VAE, **inputs)
    outputs = server.wait(server.queue(graph | {"dump": node("Dump", value=["it", 0])}))
    note = outputs.get("it", {}).get("note", [""])[0]
    return torch.load(outputs["dump"]["dump"][0], weights_only=True), note


def panning(count, width, step=1):
    picture = waves(erp_rays(width))[..., :: width // 128, :].contiguous()
    return torch.cat([picture.roll(k * step, -1) for k in range(count)])


def test_a_clip_encodes_as_on_a_cylinder_also_inside_core_s_nodes(server):
    frames = panning(9, 768)
    stock, wrapped = (node("VAEEncode", pixels=["frames", 0], vae=v) for v in (VAE, ["wrap", 2]))

    _, cylinder, _ = encoded(server, "ltx", torch.cat(3 * [frames], -1), stock)[0].chunk(3, -1)

    ours_, through_core, plain = (
        encoded(server, "ltx", frames, e)[0] for e in (None, wrapped, stock)
    )
    assert cylinder.shape == (1, 128, 2, 2, 24) and torch.equal(ours_, through_core)
    assert (ours_ - cylinder).abs().max() < 10 * ROUNDING < (plain - cylinder).abs().max()


@pytest.mark.parametrize(
    ("frames", "batch", "sizes", "note"),
    [
        (panning(5, 128), "auto", (1, 2), "one clip of 5 frames."),
        (panning(7, 128), "auto", (1, 2), "steps in time make 5."),
        (panning(5, 128), "separate pictures", (5, 1), "5 separate pictures"),
        (panning(4, 128), "auto", (4, 1), "4 separate pictures"),
        (panning(5, 128, 0), "auto", (5, 1), "5 separate pictures"),
        (panning(5, 128, 0), "one clip", (1, 2), "one clip of 5 frames."),
        (noise(5, 3, 64, 128).sigmoid(), "auto", (5, 1), "5 separate pictures"),
    ],
)
def test_a_batch_is_a_clip_if_its_pictures_follow_on(server, frames, batch, sizes, note):
    latent, said = encoded(server, "wan", frames[..., ::8, :], batch=batch)

    assert (len(latent), latent.shape[2]) == sizes and note in said


@pytest.mark.parametrize("name", SOUNDS)
def test_margins_widen_the_video_and_leave_its_sound(server, name):
    video = noise(1, 128 if name == "ltx 2" else 24, 2, 2, 16)

    def streams(model, latent):
        """After one step from this very latent."""
        links = {"positive": ["words", 0], "negative": ["words", 0], "latent_image": ["in", 0]}
        links |= {"model": [model, 0], "sampler": ["euler", 0], "sigmas": ["sigmas", 0]}
        graph = models(name, MARGINS) | {
            "given": stored(server, latent),
            "in": node("Streams", latent=["given", 0], shape=SOUNDS[name]),
            "euler": node("KSamplerSelect", sampler_name="euler"),
            "sigmas": node("ManualSigmas", sigmas="0.5, 0"),
            "it": node("SamplerCustom", add_noise=False, noise_seed=0, cfg=1, **links),
            "out": node("Streams", latent=["it", 0], shape=""),
        }
        return (value_at(server, graph, ["out", slot]) for slot in (1, 2))

    wrapped, sound = streams("wrap", video)

    wide, stock_sound = streams("tiny", torch.cat([video, video[..., :8]], -1))
    torch.testing.assert_close(wrapped[..., 6:], wide[..., 6:16], atol=ROUNDING, rtol=0)
    torch.testing.assert_close(wrapped[..., :2], wide[..., 16:18], atol=ROUNDING, rtol=0)
    torch.testing.assert_close(sound, stock_sound, atol=ROUNDING, rtol=0)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("wan i2v", (5, 32, 384)), ("ltx 2", (9, 64, 768)), ("minimax h3", (5, 64, 768))],
)
def test_margins_take_a_first_frame_and_the_video_decodes_beside_its_sound(server, name, shape):
    graph, text, latent = image_to_video(name, MARGINS)
    graph["sampled"] = sampler(["wrap", 0], text, latent)
    graph["it"] = ours("WrapDecode", latent=["sampled", 0], vae=VAE)

    assert value_at(server, graph, ["it", 0]).shape == (*shape, 3)


def test_margins_refuse_a_control_that_they_can_t_widen(server):
    graph, text, latent = image_to_video("wan vace", MARGINS)

    with pytest.raises(PromptError, match="VACE control can't follow wrapped margins"):
        value_at(server, graph | {"it": sampler(["wrap", 0], text, latent)}, ["it", 0])


def test_the_node_asks_for_the_vae_and_refuses_what_would_leave_a_seam(server):
    bare = models("ltx") | {"wrap": ours("WrapModel", model=["tiny", 0])}
    odd = node("EmptyImage", width=80, height=64, batch_size=1, color=0)
    encoder = {"it": node("VAEEncode", pixels=["first", 0], vae=["wrap", 2])}

    outputs = server.wait(server.queue(bare | {"show": node("PreviewAny", source=["wrap", 1])}))

    note = outputs["wrap"]["note"][0]
    assert note.startswith("Periodic") and "pass the VAE through this node" in note
    with pytest.raises(PromptError, match="Make the width a multiple of 32"):
        value_at(server, models("ltx") | encoder | {"first": odd}, ["it", 0])
    with pytest.raises(PromptError, match="This VAE encodes no video"):
        encoded(server, "sd15", panning(5, 128), batch="one clip")


def test_the_template_makes_a_tagged_video_of_a_panorama(server):
    """No tiny CLIP Vision is built, so the model goes without it."""
    graph = shrunk(template("animate_with_wan"))
    (start,) = parts_of(graph, "WanImageToVideo")
    del start["clip_vision_output"]
    start["length"] = 5

    (file,) = server.run(graph)

    assert graph[start["vae"][0]]["class_type"] == "OmniPanoWrapModel"
    assert exiftool(file)["ProjectionType"] == "equirectangular"
    with av.open(file) as video:
        assert video.streams.video[0].average_rate == 16
        assert [(frame.width, frame.height) for frame in video.decode(video=0)] == 5 * [(64, 32)]
