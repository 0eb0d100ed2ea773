"""The SDXL VAE, outside ComfyUI."""
