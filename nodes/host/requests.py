"""What the pack's routes share: work beside the server's loop, and pictures to look at."""

import asyncio
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from aiohttp import web

from ...sphere_core.files.reading import Reading
from ...sphere_core.runtime.report import Report
from .screen import viewer_camera, viewer_pictures
from .staleness import stamp

Answer = TypeVar("Answer")
WIDEST = 4096  # of a picture that has only been chosen
_one_at_a_time = asyncio.Lock()


async def answer(work: Callable[[], Answer]) -> Answer:
    """Do some work in a thread. A refusal becomes the reply's text."""
    try:
        return await asyncio.to_thread(work)
    except (OSError, ValueError) as error:
        raise web.HTTPBadRequest(text=str(error)) from error


async def look_at(path: Path) -> dict[str, Any]:
    """The viewer's `panoramas` for a file, and as `opening` any view that its tags give."""
    async with _one_at_a_time:
        return await answer(lambda: _shown(path, stamp(path)))


@lru_cache(maxsize=64)
def _shown(path: Path, _stamp: object) -> dict[str, Any]:
    left_eye = Reading().placed(path, Report()).eye(0)
    panoramas = viewer_pictures(left_eye.flattened().screen_values(), WIDEST)
    return {"panoramas": panoramas, "opening": viewer_camera(left_eye.metadata.view)}
