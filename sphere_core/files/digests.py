"""How settings are spelled in the digests that datasets and checkpoints store.

The labels and fields here are a stored format. They don't follow the classes' names.
"""

from dataclasses import fields, is_dataclass
from typing import Any

FIELDS = {
    "HubCaptioner": "name",
    "HubDetector": "name classes threshold",
    "HubSegmenter": "name",
    "HubInpainter": "name",
    "Recipe": "layout steps batch_size learning_rate rank seed",
    "Viewports": "size fov",
    "UnetRecipe": "level turns steps batch_size learning_rate rank seed",
    "FieldRecipe": (
        "level turns steps learning_rate views perceptual adversarial tune_decoder seed vgg config"
    ),
    "FieldConfig": "feature_channels widths kept blocks padded sampler_width",
}
NESTED = {"layout": "Viewports", "config": "FieldConfig"}


class Spelled:
    """Its `repr` is `label(name=value, ...)`."""

    def __init__(self, label: str, /, **named: object) -> None:
        parts = (f"{name}={value!r}" for name, value in named.items())
        self._text = f"{label}({', '.join(parts)})"

    def __repr__(self) -> str:
        return self._text


def spelled(settings: Any, *labels: str, **fixed: object) -> object:
    """A dataclass under the first of the `labels` whose fields it has. Anything else is as it is.

    `fixed` values stand in for its own. A field that `FIELDS` lacks counts only where it differs
    from its default, so that adding one changes no stored digest.
    """
    if not is_dataclass(settings):
        return settings
    defaults = {each.name: each.default for each in fields(settings) if each.repr}
    label = next((name for name in labels if {*FIELDS[name].split()} <= {*defaults}), None)
    if label is None:
        return settings
    listed = FIELDS[label].split()
    values = {name: fixed.get(name, getattr(settings, name)) for name in (*listed, *defaults)}
    counted = {
        name: spelled(value, NESTED[name]) if name in NESTED else value
        for name, value in values.items()
        if name in listed or value != defaults[name]
    }
    return Spelled(label, **counted)
