"""Load, save, view and measure."""
