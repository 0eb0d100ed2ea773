"""The files that a graph may name: bundled ones, and those inside ComfyUI's folders."""
