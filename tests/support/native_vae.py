"""A program for ComfyUI's folder: its own VAE, patch by patch and all at once."""

import sys
from dataclasses import replace

import torch

from omnipano.sphere_core.asig.autoencoder import SphereVae

sys.path.insert(0, ".")
import comfy.cli_args

comfy.cli_args.args.cpu = True
from comfy.ldm.models.autoencoder import AutoencoderKL  # noqa: E402

torch.set_grad_enabled(False)
torch.manual_seed(0)
sizes = {"z_channels": 4, "resolution": 32, "in_channels": 3, "out_ch": 3, "ch": 32}
layers = {"double_z": True, "ch_mult": [1, 1, 2, 2], "num_res_blocks": 1, "attn_resolutions": []}
module = AutoencoderKL(ddconfig=sizes | layers, embed_dim=4).eval()
for weight in module.parameters():
    weight.normal_(0.5, 0.2) if weight.ndim == 1 else weight.normal_(0, weight[0].numel() ** -0.5)
whole = SphereVae(module, torch.device("cpu"), torch.float32)
pictures = torch.rand(10, 3, 32, 32)
results = [
    (latents := vae.encode(pictures), vae.decode(latents, lambda _, features: features[:, :5]))
    for vae in (whole, replace(whole, patchwise_from=0))
]
torch.testing.assert_close(*results, atol=1e-3, rtol=0)
