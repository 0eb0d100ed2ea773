import inspect
from types import SimpleNamespace

import pytest
import torch
from diffusers.pipelines.omnigen.processor_omnigen import OmniGenMultiModalProcessor

from omnipano.omni_core import prompts
from omnipano.omni_core.model.prefix import arrange
from recipes.network import build_tokenizer
from support import omnigen

TOKENIZER = omnigen.tiny_tokenizer()
TAG = "<img><|image_{}|></img>".format


@pytest.mark.parametrize(
    ("typed", "spelt", "count"),
    [
        ("A café, {at} night", "A café, {at} night", 0),
        ("Remove the sofa.", f"{TAG(1)} Remove the sofa.", 1),
        ("", f"{TAG(1)} {TAG(2)}", 2),
        (
            f"Light {TAG(2)} like <|image_3|>, <image_1>",
            f"Light {TAG(2)} like {TAG(3)}, {TAG(1)}",
            3,
        ),
    ],
)
def test_tokens_and_mask_match_omnigen_s_processor(typed, spelt, count):
    processor = OmniGenMultiModalProcessor(
        lambda text: SimpleNamespace(input_ids=TOKENIZER.encode(text).ids)
    )
    sides = [2, 4, 6][:count]  # a size of its own shows where each image went
    pixels = [torch.zeros(3, 6 * 8 * side, 8 * side) for side in sides]
    expected = processor.process_multi_modal_prompt(spelt, pixels)

    prefix = prompts.tokenize(TOKENIZER, typed, [torch.zeros(6, 4, s, s) for s in sides])

    ids, spans, mask, _ = omnigen.sequence(prefix.pieces, 4)
    assert ids[0].tolist() == expected["input_ids"]
    assert spans == (expected["image_sizes"] or [])
    length = ids.shape[1]
    assert torch.equal(
        arrange([prefix], torch.device("cpu")).attention_mask, mask[:, :length, :length] > 0
    )


def test_the_negative_prompt_is_omnigen_s():
    theirs = inspect.signature(OmniGenMultiModalProcessor.__call__).parameters["negative_prompt"]

    assert theirs.default == prompts.OMNIGEN_NEGATIVE


@pytest.mark.parametrize(
    ("prompt", "count", "message"),
    [
        ("see <|image_1|>", 0, r"mentions images \[1\], but 0"),
        ("see <|image_2|>", 2, r"mentions images \[2\], but 2"),
        ("see", 4, "up to 3"),
        ("word " * 300, 0, "Shorten it"),
        ("x" * 10**7, 0, "Shorten it"),
    ],
    ids=["no image", "one left out", "four images", "many tokens", "huge"],
)
def test_a_prompt_that_cannot_work_is_refused(prompt, count, message):
    with pytest.raises(ValueError, match=message):
        prompts.tokenize(TOKENIZER, prompt, [torch.zeros(6, 4, 2, 2)] * count)


def test_unknown_words_are_named_beside_the_known_ones():
    prompts.require_known_words(f"{TAG(1)} Red WALLS.", ["red", "walls"])

    with pytest.raises(ValueError, match=r"know: castle, 城\..*are: red, walls\."):
        prompts.require_known_words("Red castle 城", ["red", "walls"])


def test_the_starter_s_tokenizer_spells_what_it_lacks():
    tokens = build_tokenizer(["red"]).encode("<img>Red é.").tokens

    assert tokens == ["<img>", "red", "<0xC3>", "<0xA9>", "."]
