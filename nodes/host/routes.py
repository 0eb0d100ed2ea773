"""What the canvas asks of the server, beside prompts: pictures to look at, and ComfyUI's Free."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from aiohttp import web
from server import PromptServer

from ...sphere_core.geometry.remap import clear_remap_cache
from . import tour_routes
from .folders.pictures import EXAMPLE_PREFIX, picture_path
from .requests import preview_of, run_in_thread
from .screen import BROWSER_FORMATS, temporary_path

PACK = Path(__file__).parents[2].name
WEB_FILES = f"/extensions/{PACK}/"


async def _look(name: str) -> Any:
    path = await run_in_thread(lambda: picture_path(name))
    return (await preview_of(path))["panoramas"]


@PromptServer.instance.routes.get("/omnipano/look")  # type: ignore[untyped-decorator]
async def _show(request: web.Request) -> web.Response:
    """The viewer's frames for a name that Load Panorama takes."""
    return web.json_response({"panoramas": await _look(request.query.get("image", ""))})


@web.middleware  # type: ignore[untyped-decorator]
async def _beside_the_host(
    request: web.Request, handler: Callable[[web.Request], Awaitable[Any]]
) -> Any:
    """Serve the examples as inputs, sort our templates, and keep both sides' caches fresh."""
    route, name = request.path.removeprefix("/api"), request.query.get("filename", "")
    if route == "/view" and name.startswith(EXAMPLE_PREFIX):
        (frame,) = await _look(name)
        if (path := picture_path(name)).suffix in BROWSER_FORMATS:
            frame = {"filename": f"omnipano_{path.name}"}
            temporary_path(frame["filename"]).write_bytes(path.read_bytes())
        query = {**request.query, "filename": frame["filename"], "type": "temp", "subfolder": ""}
        return await handler(request.clone(rel_url=request.rel_url.with_query(query)))
    if route == "/free" and request.method == "POST":
        clear_remap_cache()
    response = await handler(request)
    if route == "/workflow_templates" and response.status == 200:
        shelves = json.loads(response.text)
        response.text = json.dumps({k: sorted(v) if k == PACK else v for k, v in shelves.items()})
    if route.startswith(WEB_FILES) and route.endswith((".mjs", ".css")):
        # The browser asks whether each has changed, or an upgrade would mix old modules and new.
        response.headers["Cache-Control"] = "no-cache"
    return response


def add_routes() -> None:
    """Call it once, before the server starts."""
    PromptServer.instance.app.middlewares.append(_beside_the_host)
    for route in tour_routes.routes:  # ComfyUI's own table is also served under /api
        PromptServer.instance.routes.route(route.method, route.path)(route.handler)
