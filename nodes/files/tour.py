"""The node that makes a web site of a folder. Its editor's code is in web/viewer/tour.mjs."""

from comfy_api.latest import io

from ...sphere_core.folders.tour.site import build_site
from ...sphere_core.runtime.report import Report
from ..host.folders.names import prefix_fault, with_date, with_names
from ..host.folders.tours import output_path, tour_folder, tour_names
from ..host.progress import progress, reported
from ..host.search import aliases


class SaveTour(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSaveTour",
            display_name="Save Tour",
            search_aliases=aliases("virtual tour, hotspots, links, web site, VR, headset, Quest"),
            category="omnipano/files",
            description="Link a folder's panoramas by clicking, and save them as a web site.",
            inputs=[
                io.Combo.Input(
                    "folder",
                    options=tour_names(),
                    tooltip="A folder of the input folder, or the results of a run of Load "
                    "Folder. Each panorama is a room. The links are kept in its tour.json.",
                ),
                io.String.Input(
                    "filename_prefix",
                    default="sites/%folder%",
                    tooltip="The site's folder inside the output folder. A later run updates it.",
                ),
                io.String.Input(
                    "title",
                    default="",
                    optional=True,
                    tooltip="The tour's. Left empty, it is the last one given, or else the "
                    "folder's name.",
                ),
            ],
            is_output_node=True,
        )

    @classmethod
    def validate_inputs(cls, filename_prefix: str | None) -> bool | str:
        """A prefix that comes from another node is None here, and is checked when it arrives."""
        return filename_prefix is None or prefix_fault(with_date(filename_prefix)) or True

    @classmethod
    def fingerprint_inputs(cls, **_: object) -> object:
        return float("nan")  # the pictures, the links or the site may have changed

    @classmethod
    def execute(cls, folder: str, filename_prefix: str, title: str = "") -> io.NodeOutput:
        source, report = tour_folder(folder), Report()
        name = with_names(with_date(filename_prefix), source.root.name, source.root.name)
        build_site(source, output_path(name), title.strip(), report, progress)
        report.note(f"The site is in output/{name}. Copy all of that folder to a web server.")
        return io.NodeOutput(ui=reported(report) | {"tour": [{"folder": folder, "site": name}]})
