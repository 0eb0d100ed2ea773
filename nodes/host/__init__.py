"""Adapters for ComfyUI's sockets, latents, VAE, progress and folders."""
