"""The templates that the canvas offers, in order. The other graphs are only in workflows/api."""

_SHELVES = {
    "Generate": {
        "z_image_text_to_360": "Panorama from text (Z-Image Turbo)",
        "krea2_text_to_360": "Panorama from text (Krea 2)",
        "qwen_text_to_360": "Panorama from text (Qwen-Image)",
        "flux_lora_text_to_360": "Panorama from text (Flux)",
        "sdxl_text_to_360": "Panorama from text (SDXL)",
        "photo_to_360_green_canvas": "Panorama from a photo (FLUX.2 klein)",
        "photo_to_360_qwen_edit": "Panorama from a photo (Qwen-Image-Edit)",
        "photo_to_360": "Panorama from a photo (SDXL)",
        "depth_to_360_with_sdxl": "Panorama from a depth map (SDXL)",
    },
    "Edit": {
        "remove_with_klein": "Remove or add an object in a panorama (FLUX.2 klein)",
        "add_with_qwen_edit": "Remove or add an object in a panorama (Qwen-Image-Edit)",
        "relight_with_klein": "Relight or decorate a panorama (FLUX.2 klein)",
        "paint_over": "Paint over part of a panorama (FLUX.1 Fill)",
        "replace_the_sky": "Replace the sky of a panorama",
        "edit_one_view": "Your own nodes on one view of a panorama",
        "any_nodes_on_the_sphere": "Your own nodes on a whole panorama",
    },
    "Finish": {
        "view_and_export": "View and publish a panorama",
        "finish_a_tour": "Level, heal and publish a folder of panoramas",
        "make_an_hdri": "Make an HDRI from a panorama",
        "fly_through": "Film a fly-through of a panorama",
        "cover_the_tripod": "Put a logo on the nadir of a panorama",
        "convert_a_skybox": "Convert between a skybox and a panorama",
        "blur_faces": "Hide faces and plates in a panorama",
        "upscale_2k_to_8k": "Enlarge a panorama to 8K (Z-Image Turbo)",
        "upscale_with_seedvr2": "Enlarge a panorama (SeedVR2)",
    },
    "Research": {
        "text_to_360": "Omni2 panorama from text",
        "outpaint": "Omni2 fills a panorama",
        "remove_object": "Omni2 edits a panorama",
        "edit_view_with_omnigen": "OmniGen edits one view of a panorama",
        "omni_train": "Train Omni2 on your panoramas",
        "dataset_from_prompts": "Dataset of panoramas from prompts",
        "dataset_of_objects": "Dataset of objects in panoramas",
        "dataset_of_pairs": "Dataset from pairs of panoramas",
        "sdxl_cube_second_pass": "Panorama on the cube (SDXL)",
        "asig_text_to_sphere": "ASIG panorama from text",
        "asig_train": "Train ASIG on your panoramas",
        "asig_train_with_klein": "Train ASIG on your panoramas (FLUX.2 klein)",
    },
    "Video": {
        "animate_with_wan": "Animate a panorama (Wan 2.1)",
        "stabilise_a_clip": "Stabilise and publish a video panorama",
        "reframe_a_clip": "Reframe a video panorama as a flat film",
    },
    "Headset": {
        "panorama_to_stereo": "Make a stereo panorama",
        "parallax_move": "Film a move through a panorama, with parallax",
        "panorama_to_splat": "Make a Gaussian splat from a panorama",
        "link_a_tour": "Link panoramas into a tour",
    },
}
_TITLES = {
    name: f"{shelf} - {title}" for shelf, its in _SHELVES.items() for name, title in its.items()
}
# By a graph's name, that of its file. The canvas shows it as the template's title.
SHELF = {name: f"{k:02} {title}" for k, (name, title) in enumerate(_TITLES.items(), 1)}
