import pytest

from omnipano.omni_core.instructions import kind_of
from omnipano.omni_core.rewording import reworded
from omnipano.omni_core.suitability import require_editable
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.views.edits.edit import Kind

WORDS = """360 a add an and back bed black blue bright brightlight brown cabinet carpeted cold
coldlight decorate dim dimlight floor front gray green grey image inpaint into left light make my of
on orange outpaint pink purple red remove right room sofa table the this tiled tone turn view walls
wardrobe warm warmlight well white with wooden yellow"""
KNOWN = tuple(WORDS.split())
ROOM = "A 360 view of a room"
CAPTIONS = {
    "A cozy bedroom with blue walls": f"{ROOM} with blue walls",
    "a red living room": f"{ROOM} with red walls",
    "Please draw me a room with light green walls and a hardwood floor": (
        f"{ROOM} with green walls and a wooden floor"
    ),
    "360 panorama of a lounge, white walls, carpet, an orange couch behind me": (
        f"{ROOM} with white walls, a carpeted floor and an orange sofa on my back"
    ),
    "The walls are yellow and there is a desk on the left": (
        f"{ROOM} with yellow walls and a table on my left"
    ),
}
TONES = {
    "warm": [
        "Make the room warmer",
        "Warm it up",
        "Add a warm glow",
        "It's too cold in here",
        "cozier lighting please",
    ],
    "cold": ["Cooler light", "Can you make it less warm?", "cool the picture down"],
    "dim": ["Make it darker", "Dim the lights", "Turn the lights down", "Lower the brightness"],
    "bright": ["Brighten the room", "<|image_1|> a bit brighter", "too dark", "More light!"],
}
EDITS = {
    **{words: f"Make the light {tone}." for tone, each in TONES.items() for words in each},
    "Turn down the brightness": "Make the light dim.",
    "Delete the couch on the left": "Remove the sofa on my left.",
    "Get rid of the red bed behind me": "Remove the red bed on my back.",
    "Could you take away the closet to my right, please?": "Remove the wardrobe on my right.",
    "Put a blue couch in front of me": "Add the blue sofa on my front.",
    "Place a green table to the right": "Add the green table on my right.",
    "add a yellow dresser": "Add the yellow cabinet on my front.",
    "remove the left couch": "Remove the sofa on my left.",
    "I want a red sofa on the left wall": "Add the red sofa on my left.",
    "Fill in the blank area": f"Inpaint: {ROOM}",
    "Furnish this empty room": "Well decorate this room.",
    "Add some furniture": "Well decorate this room.",
    "Fill in the hole": f"Inpaint: {ROOM}",
    "Fix the missing part: a bedroom with pink walls": f"Inpaint: {ROOM} with pink walls",
    "Extend this photo to a full 360": "outpaint",
    "Complete the panorama with blue walls": f"outpaint: {ROOM} with blue walls",
    "Turn this depth map into a room with red walls": f"{ROOM} with red walls",
    "Make a green bedroom from the segmentation map": f"{ROOM} with green walls",
}


@pytest.mark.parametrize(("prompt", "meant"), {**CAPTIONS, **EDITS}.items())
def test_an_everyday_wording_becomes_one_that_the_starter_was_taught(prompt, meant):
    assert reworded(prompt, KNOWN, has_image=prompt in EDITS) == meant
    assert (kind_of(meant) is Kind.LIGHT) == ("light" in meant)
    require_editable(ModelMetadata(words=KNOWN), meant, photograph="light" in meant)


@pytest.mark.parametrize("prompt", ["Make the room warmer", "Remove the sofa on my left."])
def test_an_edit_with_nothing_to_edit_asks_for_a_panorama(prompt):
    with pytest.raises(ValueError, match="no panorama is given"):
        reworded(prompt, KNOWN, has_image=False)


def test_known_words_and_a_full_model_s_prompt_stay_as_they_are():
    assert reworded("Dim it.", (*KNOWN, "it"), has_image=True) == "Dim it."
    assert reworded("Make the room warmer", None, has_image=True) == "Make the room warmer"


@pytest.mark.parametrize(
    ("prompt", "has_image", "cause"),
    [
        ("Please draw a castle", False, r"doesn't know: castle\."),
        ("A room without a couch", False, "doesn't know: without"),
        ("A bedroom with a wooden desk", False, "can't follow"),
        ("Please remove the lamp", True, r"doesn't know: lamp\."),
        ("Don't remove the couch", True, "doesn't know: don, t"),
        ("Make it warmer and darker", True, "can't follow"),
        ("It's not warm", True, "doesn't know: not"),
        ("It's so dark in here", True, "It can draw"),
        ("Remove the sofa and add a table", True, "one edit at a time"),
        ("Make the light warm and remove the sofa", True, "one edit at a time"),
        ("A room with a table in front of the sofa", False, "can't follow"),
        ("Make the couch darker", True, "It can draw"),
        ("Delete the sofa and the bed", True, "can't follow"),
        ("Put a table behind the couch", True, "It can draw"),
        ("Delete the walls", True, "It can draw"),
        ("Can you make the room blue?", True, "It can draw"),
        ("Make the walls blue", True, "another colour"),
    ],
)
def test_what_the_starter_can_t_do_is_refused_with_what_it_can(prompt, has_image, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        require_editable(ModelMetadata(words=KNOWN), reworded(prompt, KNOWN, has_image), False)

    assert "make the light warmer" in str(refusal.value)
