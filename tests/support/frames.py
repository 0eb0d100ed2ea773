"""Frames and steps, for tests that think in plain tensors."""

import torch

from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.frames.metadata import Metadata
from omnipano.sphere_core.frames.packing import Packing
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.reproject import Reproject
from omnipano.sphere_core.steps.step import run_steps


def frame_of(pixels, missing=None, bits=8, linear=False):
    """A picture (1, 3, H, W) of unknown projection."""
    encoding = Encoding.LINEAR if linear else Encoding.DISPLAY
    return Frame(pixels, None, encoding, missing, Metadata(bits=bits))


def applied(step, frame):
    """What a step makes of a frame, and the text of its report."""
    report = Report()
    return run_steps([step], frame, report), " ".join(report.lines)


def reprojection(source="equirect", *settings, **named):
    """`Reproject`, as a function of one picture or six faces, and a mask."""
    step, packing = Reproject(source, *settings, **named), Packing(faces=source == "cube-faces")

    def run(pixels, mask=None):
        missing = None if mask is None else packing.unpack(mask)
        frame = frame_of(packing.unpack(pixels)).with_metadata(packing=packing)
        result, _ = applied(step, frame.with_missing(missing))
        missing = result.missing
        missing = torch.zeros_like(result.pixels[:, :1]) if missing is None else missing
        return tuple(map(result.metadata.packing.pack, (result.pixels, missing)))

    return run
