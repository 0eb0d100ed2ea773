"""What Save Tour's editor asks of the server: a plan to read and change, and a site to try."""

import json
from pathlib import Path
from typing import Any

from aiohttp import web

from ...sphere_core.files.player import data_of, player_page
from ...sphere_core.folders.tour.pictures import OWN_FILE
from ...sphere_core.folders.tour.plan import Plan, room_fields
from ...sphere_core.folders.tour.site import INDEX
from ...sphere_core.runtime.report import Report
from .folders.tours import output_path, tour_folder
from .requests import preview_of, run_in_thread

routes = web.RouteTableDef()
SITE_POLICY = "default-src 'self' 'unsafe-inline' data:"  # A site's data can name no other host.


@routes.get("/omnipano/tour")  # type: ignore[untyped-decorator]
async def _read(request: web.Request) -> web.Response:
    """A folder's rooms, and what has happened to them since its plan was stored."""

    def read() -> dict[str, Any]:
        report = Report()
        plan, _ = tour_folder(request.query.get("folder", "")).read(report)
        return {"rooms": _rooms_of(plan), "note": "\n".join(report.lines)}

    return web.json_response(await run_in_thread(read))


@routes.post("/omnipano/tour")  # type: ignore[untyped-decorator]
async def _edit(request: web.Request) -> web.Response:
    """Change one `room` of a `folder`."""
    text = await request.text()

    def edit() -> dict[str, Any]:
        changes = json.loads(text)
        if not isinstance(changes, dict):
            raise ValueError("A change to a tour is a JSON object.")
        folder = tour_folder(request.query.get("folder", ""))
        plan = folder.edit(request.query.get("room", ""), changes, changes.get("first") is True)
        return {"rooms": _rooms_of(plan)}

    return web.json_response(await run_in_thread(edit))


@routes.get("/omnipano/tour/picture")  # type: ignore[untyped-decorator]
async def _show_room(request: web.Request) -> web.Response:
    """The viewer's frames for one `file` of a `folder`."""

    def find() -> Path:
        folder, file = tour_folder(request.query.get("folder", "")), request.query.get("file", "")
        paths = {str(picture.file): picture.path for picture in folder.contents().pictures}
        if file not in paths:
            raise FileNotFoundError(f"The folder has no picture {file} any more.")
        return paths[file]

    return web.json_response(await preview_of(await run_in_thread(find)))


@routes.get("/omnipano/sites/{name:.+}")  # type: ignore[untyped-decorator]
async def _show_site(request: web.Request) -> web.StreamResponse:
    """A site's page or picture. The page is made anew, so no file's script runs in ComfyUI."""
    path = await run_in_thread(lambda: output_path(request.match_info["name"]))
    if path.suffix == ".jpg" and OWN_FILE.fullmatch(path.name) and path.is_file():
        return web.FileResponse(path)
    if path.name != INDEX or not path.is_file():
        raise web.HTTPNotFound(text="There is no such site. Run Save Tour again.")
    page = await run_in_thread(lambda: player_page(data_of(path.read_text(encoding="utf-8"))))
    headers = {"Content-Security-Policy": SITE_POLICY, "Cache-Control": "no-cache"}
    return web.Response(text=page, content_type="text/html", headers=headers)


def _rooms_of(plan: Plan) -> list[dict[str, Any]]:
    return [room_fields(room) | {"label": room.label} for room in plan.rooms]
