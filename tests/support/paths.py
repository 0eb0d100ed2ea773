from harness.environment import ROOT

EXAMPLES = ROOT / "assets" / "examples"
WORKFLOWS = ROOT / "workflows"
TEMPLATES = [
    "text_to_360",
    "outpaint",
    "instruction_edit",
    "view_and_export",
    "edit_one_view",
    "cover_the_tripod",
    "convert_a_skybox",
]
