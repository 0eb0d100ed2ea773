"""The names that datasets are built with. This imports nothing, so that --help can show them."""

GENERATION_TASKS = ("text", "inpaint", "outpaint")
PAIRED_TASKS = ("depth", "semantic", "light", "decorate", "remove", "add")

# The paper's Grounded SAM and LaMa, and a small model in place of its InternVL.
DETECTOR = "IDEA-Research/grounding-dino-base"
SEGMENTER = "facebook/sam-vit-base"
INPAINTER = "michaelgold/big-lama/big-lama.safetensors"
CAPTIONER = "HuggingFaceTB/SmolVLM-500M-Instruct"
BOXES, PATCHES, NONE = "boxes", "patches", "none"  # in place of the last three, with no download
CLASSES = (
    "chair, stool, sofa, bed, table, desk, cabinet, shelf, lamp, plant, vase, painting, mirror, "
    "television, clock, cushion, box, bag, basket, window, door"
)
