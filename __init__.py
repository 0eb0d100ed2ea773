"""ComfyUI's entry point."""

WEB_DIRECTORY = "./web"


async def comfy_entrypoint() -> object:
    """Hand ComfyUI the pack's nodes."""
    from .nodes import OmniPanoExtension

    return OmniPanoExtension()
