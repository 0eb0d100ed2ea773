"""The object pipeline: on painted discs whose answer is known, and with real models."""

import random
import shutil
from collections import Counter

import pytest
import torch
from safetensors.torch import save_file
from scipy import ndimage

from omnipano.omni_core.any2omni.object_pairs import Tools, object_jobs, own_job
from omnipano.omni_core.any2omni.objects import FILTERS, Box, Thing, instruction, name_of
from omnipano.omni_core.any2omni.pretrained import (
    HubCaptioner,
    HubDetector,
    HubInpainter,
    HubSegmenter,
)
from omnipano.sphere_core.datasets.building import build_dataset
from omnipano.sphere_core.datasets.copies import Copies
from omnipano.sphere_core.datasets.manifest import pictures_of, read_dataset
from omnipano.sphere_core.datasets.review import Review, judge, pairs_of, reword
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.filters.inpainting.patches.blending import fill_from_patches
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from support.graphs import pixels
from support.sphere import cap

COLOURS = {"vase": (1, 0, 0), "lamp": (0, 1, 0), "floor": (0, 0, 1), "clock": (1, 1, 0)}
# The clock is at the front view's edge, and the right one's is past that.
DISCS = {"vase": (-90, 0, 6), "lamp": (-76, 0, 5), "floor": (0, -90, 9), "clock": (47, 0, 13)}


def detect_discs(view):
    boxes = []
    for label, colour in COLOURS.items():
        near = (view[0] - torch.tensor(colour)[:, None, None]).abs().amax(0) < 0.2
        for rows, columns in ndimage.find_objects(ndimage.label(near.numpy())[0]):
            boxes.append(Box(label, columns.start, rows.start, columns.stop, rows.stop))
    return boxes


def painted(discs):
    panorama = torch.full((1, 3, 256, 512), 0.4)
    for label, place in discs.items():
        panorama = torch.where(
            cap(512, *place), torch.tensor(COLOURS[label])[:, None, None], panorama
        )
    return panorama


def grey_out(view, mask):
    return view.lerp(torch.full_like(view, 0.4), mask)


def test_each_filter_drops_its_own_and_the_pairs_remove_just_what_they_name(tmp_path):
    write_image(tmp_path / "in" / "discs.png", painted(DISCS)[0])
    tools = Tools(detect_discs, HubSegmenter("boxes"), grey_out)

    counts = build_dataset(tmp_path / "out", object_jobs(tmp_path / "in", Copies(), tools))

    assert [counts[name] for name in FILTERS] == [5, 4, 2, 2, 2, 2, 2]
    records = {record.instruction: record for record in read_dataset(tmp_path / "out")}
    removal = records["Remove the vase on my left beside the lamp."]
    rest = {label: place for label, place in DISCS.items() if label != "vase"}
    assert (pixels(removal.output_image) - painted(rest)).abs().max() < 0.02
    assert (
        pictures_of([records["Add the vase on my left beside the lamp."]])
        == pictures_of([removal])[::-1]
    )
    assert len(records) == 8  # two objects, two ways, two wordings; each is the other's reference


def test_objects_apart_are_combined_and_a_turn_changes_their_side(tmp_path):
    write_image(tmp_path / "in" / "two.png", painted({"vase": (0, 0, 6), "lamp": (180, 0, 6)})[0])
    tools = Tools(detect_discs, HubSegmenter("boxes"), grey_out)

    build_dataset(tmp_path / "out", object_jobs(tmp_path / "in", Copies(turns=3, seed=1), tools))

    removals = [r for r in read_dataset(tmp_path / "out") if r.instruction.startswith("Remove")]
    both = [record for record in removals if " and " in record.instruction]
    assert len(both) > 1 and all((pixels(r.output_image) - 0.4).abs().max() < 0.02 for r in both)
    sides = set()
    for record in (record for record in removals if record not in both):
        source, target = map(pixels, pictures_of([record]))
        column = int((source - target).abs().sum((0, 1, 2)).roll(64).view(4, -1).sum(1).argmax())
        sides.add(side := ["back", "left", "front", "right"][column])
        assert record.instruction.endswith(f"on my {side}.")
    assert len(sides) > 2
    codes = {record.output_image: code for code, record in pairs_of(tmp_path / "out").items()}
    single = both[0].output_image.with_name("without_1.png")
    assert "(8 rejected)" in judge(tmp_path / "out", codes[single]).summary()
    assert both[0] not in (kept := read_dataset(tmp_path / "out")) and both[1] in kept


def test_twins_are_told_apart_by_a_neighbour_or_their_order_or_not_at_all():
    chairs = [Box("chair", left, 200, left + 40, 260) for left in (50, 200, 350)]
    boxes = [*chairs, Box("desk", 400, 200, 480, 260)]

    assert [name_of(chair, boxes, "up") for chair in chairs] == [
        Thing("chair", "up", rank="leftmost"),
        None,
        Thing("chair", "up", beside="desk"),
    ]
    things = [Thing("cup", "back"), Thing("tv", "up", "bed"), Thing("box", "left", rank="leftmost")]
    assert instruction("add", things) == (
        "Add the cup on my back, the tv on my top beside the bed and the leftmost box on my left."
    )
    assert len({instruction("remove", things[:1], random.Random(k)) for k in range(50)}) == 6


def test_a_user_s_own_removal_is_worded_from_where_it_is():
    scene = own_job("remove", "", "vase", painted({}), painted({"vase": (175, 20, 9)})).make()

    assert Counter(record.task for record in scene.records) == {"remove": 2, "add": 2}
    assert scene.records[0].instruction == "Remove the vase on my back."


def test_patches_carry_stripes_through_a_hole():
    stripes = (torch.arange(96) // 4 % 2 * 0.6 + 0.2).expand(1, 3, 96, 96)
    mask = torch.zeros(1, 1, 96, 96)
    mask[..., 40:56, 30:66] = 1

    filled = fill_from_patches(stripes * (1 - mask), mask)

    assert ((filled - stripes).abs() * mask).sum() / (3 * mask.sum()) < 0.1  # a smooth fill: 0.3
    assert torch.equal(filled * (1 - mask), stripes * (1 - mask))


@pytest.fixture(scope="module")
def desk(hotel):
    """The view to the left, in which the television spans about (277..433, 203..296)."""
    return resample(hotel, Equirect.of(hotel), Perspective(512, 512, 110, yaw=270)).clamp(0, 1)


@pytest.mark.slow
def test_detr_finds_the_television_and_sam_cuts_it_out(desk):
    (television,) = (
        box for box in HubDetector("facebook/detr-resnet-50")(desk) if box.label == "tv"
    )

    mask = HubSegmenter()(desk, [television])[0, 0] > 0

    dark = torch.zeros_like(mask)
    dark[190:310, 265:445] = desk[0, :, 190:310, 265:445].mean(0) < 0.3
    assert television[1:] == pytest.approx((277, 203, 433, 296), abs=8)
    assert (mask & dark).sum() / (mask | dark).sum() > 0.9


@pytest.mark.slow
def test_a_chat_model_captions_a_panorama(hotel):
    caption = HubCaptioner("HuggingFaceTB/SmolVLM-256M-Instruct")(hotel)

    assert caption.startswith("A 360 view of ") and "room" in caption and "." not in caption


def test_an_open_vocabulary_detector_answers_only_with_its_classes(tmp_path, desk):
    import transformers as t

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "chair", "desk"]
    tokenizer = t.BertTokenizer({word: index for index, word in enumerate(words)})
    pictures = t.GroundingDinoImageProcessor(size={"shortest_edge": 128, "longest_edge": 128})
    t.GroundingDinoProcessor(pictures, tokenizer).save_pretrained(tmp_path)
    torch.manual_seed(0)
    config = t.GroundingDinoConfig(
        backbone_config=t.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
        ),
        text_config={"vocab_size": 8, "hidden_size": 24, "num_hidden_layers": 1},
        **{"d_model": 32, "encoder_layers": 1, "decoder_layers": 2, "num_queries": 20},
    )
    t.GroundingDinoForObjectDetection(config).save_pretrained(tmp_path)

    boxes = HubDetector(str(tmp_path), "Chair, desk")(desk)

    assert boxes and {box.label for box in boxes} <= {"chair", "desk"}
    with pytest.raises(OSError, match=r"Couldn't load the segmenter .*is no segmenter"):
        HubSegmenter(str(tmp_path))(desk, boxes)
    shutil.rmtree(tmp_path)


def test_lama_loads_under_any_prefix_and_paints_only_the_mask(tmp_path, desk):
    from spandrel.architectures.LaMa import LaMa

    network, view, mask = LaMa(in_nc=4).eval(), desk[..., :64, :64], torch.zeros(1, 1, 64, 64)
    mask[..., 20:40, 20:40] = 1
    weights = {
        k.replace("model.model", "generator.model"): v for k, v in network.state_dict().items()
    }
    save_file(weights, tmp_path / "lama.safetensors")

    result = HubInpainter(str(tmp_path / "lama.safetensors"))(view, mask)

    torch.testing.assert_close(result, network(view, mask), atol=1e-3, rtol=0)
    assert torch.equal(result * (1 - mask), view * (1 - mask)) and not torch.equal(result, view)


def test_an_object_keeps_its_rejection_and_its_new_name_at_another_width(tmp_path):
    write_image(tmp_path / "in" / "two.png", painted({"vase": (0, 0, 6), "lamp": (180, 0, 6)})[0])
    tools, out = Tools(detect_discs, HubSegmenter("boxes"), grey_out), tmp_path / "out"
    build_dataset(out, object_jobs(tmp_path / "in", Copies(256), tools))
    cards = {card.shown.instruction: card for card in Review(out).cards}
    vase, lamp = cards["Remove the vase on my front."], cards["Remove the lamp on my back."]
    judge(out, lamp.code)
    reword(out, {next(iter(vase.wordings)): "Remove the urn on my front."})

    build_dataset(out, object_jobs(tmp_path / "in", Copies(128, seed=4), tools))

    assert [" urn " in record.instruction for record in read_dataset(out)] == [True] * 4
