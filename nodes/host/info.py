"""The socket on which what a file knew travels beside its picture."""

from comfy_api.latest import io
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ...sphere_core.files.info import Info

InfoSocket = io.Custom("OMNIPANO_INFO")
_made_with = WeakIdKeyDictionary()  # IMAGE -> Info


def info_input() -> io.Input:
    """For a node that passes it on or writes it."""
    return InfoSocket.Input(
        "info",
        optional=True,
        tooltip="Name, credit, date, place, heading and view, from Load or Reproject. "
        "A picture that comes straight from either brings its own.",
    )


def info_output() -> io.Output:
    """For a node that knows it."""
    return InfoSocket.Output(display_name="info", tooltip="What the file knew, for Save.")


def paired(image: Tensor, info: Info) -> Tensor:
    """Note the info of an IMAGE. Any node that changes the picture makes another tensor."""
    _made_with[image] = info
    return image


def info_of(image: Tensor, connected: Info | None) -> Info:
    """The connected info, or else that of the node from which the IMAGE comes unchanged."""
    return connected or _made_with.get(image) or Info()
