"""What computes: devices, the VAE, and optional libraries and models."""
