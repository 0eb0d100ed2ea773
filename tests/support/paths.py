from harness.environment import ROOT

EXAMPLES = ROOT / "assets" / "examples"
WORKFLOWS = ROOT / "workflows"
TEMPLATES = [
    "text_to_360",
    "outpaint",
    "instruction_edit",
    "inpaint",
    "depth_to_360",
    "semantic_to_360",
    "remove_object",
    "add_object",
    "decorate_room",
    "omni_train",
    "dataset_of_objects",
    "dataset_of_pairs",
    "dataset_from_your_nodes",
    "view_and_export",
    "edit_one_view",
    "cover_the_tripod",
    "convert_a_skybox",
    "asig_text_to_sphere",
    "asig_rerender",
    "asig_train",
    "sdxl_text_to_360",
    "flux_lora_text_to_360",
    "photo_to_360",
    "photo_to_360_green_canvas",
    "remove_the_tripod",
    "upscale_2k_to_8k",
    "edit_view_with_omnigen",
]
