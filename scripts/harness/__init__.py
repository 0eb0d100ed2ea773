"""Set up and drive a real ComfyUI, with the standard library alone."""
