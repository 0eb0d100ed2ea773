"""The viewer of web/ as HTML that needs no other file. This imports only the standard library."""

import html
import json
import posixpath
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

WEB = Path(__file__).parents[2] / "web"
ENTRY = "page/player.mjs"
STYLES = ("page/page.css", "viewer/markers.css")
IMPORT = re.compile(r'^import (?:\* as )?(.*) from "(.*)";$', re.MULTILINE)
DECLARED_EXPORT = re.compile(r"^export \w+ (\w+|\[.*?\])", re.MULTILINE)
LISTED_EXPORT = re.compile(r"([\w$]+) as (\w+)")  # in the list that ends a minified module
DATA_START = '<script type="application/json" id="tour">'
DOCTYPE = "<!doctype html>"
PAGE = """{doctype}
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>html, body, .sphere {{ height: 100%; margin: 0 }}</style>
{player}
</html>
"""
PLAYER = """<!-- The viewer uses three.js.
{licence}-->
<style>{style}</style>
<div class="sphere"><noscript>This panorama needs JavaScript.</noscript></div>
{data_start}{data}</script>
<script>const omnipanoModules = {{}};</script>
{modules}
<script type="module">
const {{ Player }} = omnipanoModules["{entry}"];
const tour = JSON.parse(document.getElementById("tour").textContent);
window.viewer = new Player(document.querySelector(".sphere"), tour);
</script>"""


def player_page(tour: Mapping[str, Any]) -> str:
    """A page that shows a `title` and its `rooms`, as web/page/player.mjs reads them."""
    return PAGE.format(doctype=DOCTYPE, title=html.escape(tour["title"]), player=player_html(tour))


def player_html(tour: Mapping[str, Any]) -> str:
    """The viewer as an element of the class `sphere`, with its style, code and data."""
    return PLAYER.format(
        licence=_source("vendor/three.LICENSE"),
        style="".join(map(_source, STYLES)),
        modules="\n".join(dict.fromkeys(_scripts(ENTRY))),
        data_start=DATA_START,
        data=json.dumps(tour).replace("<", r"\u003c"),  # so that no title can end the script
        entry=ENTRY,
    )


def data_of(page: str) -> dict[str, Any]:
    """The tour that a page shows."""
    data = page.partition(DATA_START)[2].partition("</script>")[0]
    tour = json.loads(data) if data else None
    if not isinstance(tour, dict) or not isinstance(tour.get("title"), str):
        raise ValueError("This page is not one of omnipano's.")
    return tour


def _source(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")


@cache
def _scripts(name: str) -> tuple[str, ...]:
    """A module of web/ as an inline script, after those that it imports.

    Inline modules run in order but can't import each other, so they meet in `omnipanoModules`. An
    import map would need data URLs, which ComfyUI's and many hosts' security policies refuse.
    """
    source = _source(name)
    earlier: list[str] = []

    def from_registry(statement: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(name), statement[2]))
        earlier.extend(_scripts(path))
        return f'const {statement[1]} = omnipanoModules["{path}"];'

    code = IMPORT.sub(from_registry, source)
    exports = [names.strip("[]") for names in DECLARED_EXPORT.findall(source)]
    listed = source.partition("export{")[2].partition("}")[0]
    exports += [f"{public}: {own}" for own, public in LISTED_EXPORT.findall(listed)]
    entry = f'omnipanoModules["{name}"] = {{ {", ".join(exports)} }};'
    return (*earlier, f'<script type="module">\n{code}{entry}\n</script>')
