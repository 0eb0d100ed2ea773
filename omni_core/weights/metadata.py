"""What a set of weights was trained on, which decides what may be asked of it."""

from dataclasses import asdict, dataclass
from typing import Any

from ...sphere_core.choices import DISTANCE, INVERTED_DISPARITY
from ...sphere_core.geometry import Viewports
from ..prompts import OMNIGEN_NEGATIVE


@dataclass(frozen=True)
class ModelMetadata:
    """The defaults describe stock OmniGen, with the guidance of Omni²'s authors.

    `layout` is that of the panoramas in training, if there were any. `single_views` says whether
    the weights can make ordinary pictures. `words` lists all that a small model understands.
    `depth_encoding` is that of the depth maps in training, and is empty if nothing names it.
    """

    layout: Viewports | None = None
    single_views: bool = True
    words: tuple[str, ...] | None = None
    negative_prompt: str = OMNIGEN_NEGATIVE
    text_guidance: float = 3.0
    edit_guidance: float = 2.5
    image_guidance: float = 1.8
    depth_encoding: str = INVERTED_DISPARITY

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "ModelMetadata":
        layout, words = fields["layout"], fields["words"]
        parsed = {"layout": layout and Viewports(**layout), "words": words and tuple(words)}
        unnamed = {"depth_encoding": DISTANCE}  # the first starter's
        return cls(**{**unnamed, **fields, **parsed})
