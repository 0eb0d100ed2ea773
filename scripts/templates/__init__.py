"""Every template, as a short Python graph. A function's name is its template's."""

from . import edit, generate, no_model, papers, research, tasks, tiled
from .graph import TEMPLATES

__all__ = ["TEMPLATES", "edit", "generate", "no_model", "papers", "research", "tasks", "tiled"]
