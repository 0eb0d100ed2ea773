"""Write every template's JSON, for the canvas and the API, from the graphs in scripts/templates."""

from pathlib import Path

from harness.environment import CACHE, ROOT, set_up
from harness.server import serve
from templates import SHELF, TEMPLATES
from templates.export import Schemas, dumps, to_prompt
from templates.workflow import to_workflow

WORKFLOWS = ROOT / "workflows"


def template_files(schemas: Schemas) -> dict[Path, str]:
    """The text of each file."""
    files = {}
    for name, make in TEMPLATES.items():
        if name in SHELF:
            files[WORKFLOWS / f"{SHELF[name]}.json"] = dumps(to_workflow(make(), schemas))
        files[WORKFLOWS / "api" / f"{name}.json"] = dumps(to_prompt(make(), schemas))
    return files


def main() -> None:
    set_up()
    with serve(CACHE / "templates", CACHE / "templates" / "output") as server:
        schemas = server.call("/object_info")
    for path, text in template_files(schemas).items():
        path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
