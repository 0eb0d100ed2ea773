"""What the pack's routes share: work beside the server's loop, and previews of pictures."""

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

Result = TypeVar("Result")
WIDEST = 4096  # pixels across the preview of a file that no run has loaded yet
_one_at_a_time = asyncio.Lock()


async def run_in_thread(work: Callable[[], Result]) -> Result:
    """Do some work in a thread. A refusal becomes the reply's text."""
    try:
        return await asyncio.to_thread(work)
    except (OSError, ValueError) as error:
        raise web.HTTPBadRequest(text=str(error)) from error


async def preview_of(path: Path) -> dict[str, Any]:
    """The viewer's `panoramas` for a file, and as `opening` any view that its tags give."""
    async with _one_at_a_time:
        return await run_in_thread(lambda: _cached_preview(path, stamp(path)))


@lru_cache(maxsize=64)
def _cached_preview(path: Path, _stamp: object) -> dict[str, Any]:
    left_eye = Reading().placed(path, Report()).eye(0)
    panoramas = viewer_pictures(left_eye.flattened().screen_values(), WIDEST)
    return {"panoramas": panoramas, "opening": viewer_camera(left_eye.metadata.view)}
