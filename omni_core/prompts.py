"""From a user's words and images to the prefix that the transformer reads."""

import re
from collections.abc import Collection, Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor

from .model.prefix import Prefix

TEMPLATE = (
    "<|user|>\nGenerate an image according to the following instructions\n{}<|end|>\n"
    "<|assistant|>\n<|diffusion|>"
)
UNCONDITIONAL = "<cfg>"  # stands for a dropped condition in training
# OmniGen's fixed negative prompt. The model was tuned against these exact words.
OMNIGEN_NEGATIVE = (
    "low quality, jpeg artifacts, ugly, duplicate, morbid, mutilated, extra fingers, mutated "
    "hands, poorly drawn hands, poorly drawn face, mutation, deformed, blurry, dehydrated, bad "
    "anatomy, bad proportions, extra limbs, cloned face, disfigured, gross proportions, malformed "
    "limbs, missing arms, missing legs, extra arms, extra legs, fused fingers, too many fingers."
)
MAX_IMAGES = 3
MAX_TEXT_TOKENS = 1024
MAX_CHARACTERS = 16 * MAX_TEXT_TOKENS
BOS = 1
SMALL_ABILITIES = (
    'It can draw a room ("A room with red walls and a blue sofa on my left"), fill a hole, extend '
    "a view, furnish a room, add or remove one sofa, bed, table, wardrobe or cabinet, or make the "
    "light warmer, colder, brighter or dimmer. Ask for one of those, or load a full model."
)

_SLOT = re.compile(r"<\|image_(\d{1,9})\|>")
_MENTION = re.compile(r"(?:<img>)?<\|?image_(\d{1,9})\|?>(?:</img>)?")


def image_tags(count: int) -> str:
    """The prompt that shows `count` images and says nothing."""
    return " ".join(f"<img><|image_{number}|></img>" for number in range(1, count + 1))


def place_images(prompt: str, count: int) -> str:
    """Spell each mention of an image as OmniGen does. If there is none, the images go first."""
    if count > MAX_IMAGES:
        raise ValueError(f"Omni² takes up to {MAX_IMAGES} input images, not {count}. Use fewer.")
    mentioned = sorted(int(number) for number in _MENTION.findall(prompt))
    if not mentioned:
        return f"{image_tags(count)} {prompt}".strip()
    if mentioned != list(range(1, count + 1)):
        raise ValueError(
            f"The prompt mentions images {mentioned}, but {count} are given. Mention each given "
            "image once, from <|image_1|> up, or mention none to put them all first."
        )
    return _MENTION.sub(r"<img><|image_\1|></img>", prompt).strip()


def tokenize(tokenizer: Tokenizer, prompt: str, images: Sequence[Tensor] = ()) -> Prefix:
    """The prefix of a prompt and its images, each scaled latents (V, C, h, w)."""
    too_long = ValueError(
        f"The prompt is longer than the limit of {MAX_TEXT_TOKENS} tokens, which is about "
        f"{MAX_TEXT_TOKENS * 2 // 3} English words. Shorten it."
    )
    if len(prompt) > MAX_CHARACTERS:
        raise too_long
    parts = _SLOT.split(TEMPLATE.format(place_images(prompt, len(images))))
    first, *rest = (tokenizer.encode(text, add_special_tokens=False).ids for text in parts[::2])
    if sum(map(len, (first, *rest))) > MAX_TEXT_TOKENS:
        raise too_long
    pieces = [torch.tensor([BOS, *first])]
    for number, ids in zip(parts[1::2], rest, strict=True):
        pieces += [images[int(number) - 1], torch.tensor(ids)]
    return Prefix(tuple(pieces))


def without_images(prompt: str) -> str:
    """A prompt less its mentions of images."""
    return _MENTION.sub(" ", prompt)


def words_of(*prompts: str) -> set[str]:
    """The prompts' words in lower case, less their markup."""
    plain = without_images(" ".join(prompts)).replace(UNCONDITIONAL, " ")
    return set(re.findall(r"\w+", plain.lower()))


def require_known_words(prompt: str, known: Collection[str]) -> None:
    """Reject words that a small model was never taught, and list those that it was."""
    unknown = words_of(prompt).difference(known)
    if unknown:
        raise ValueError(
            f"This small model doesn't know: {', '.join(sorted(unknown))}. {SMALL_ABILITIES} "
            f"The words that it knows are: {', '.join(sorted(known))}."
        )
