"""A graph that trains a tiny transformer on patches, and draws a sphere with its LoRA."""

from .graphs import node, ours


def trained_and_sampled(architecture, name, **training):
    training = {"steps": 2, "learning_rate": 0.02, "review_every": 0} | training
    training |= {"turns": 1, "seed": 0, "level": 2, "batch_size": 1, "rank": 2, "name": name}
    models = {"model": ["tiny", 0], "clip": ["tiny", 1], "vae": ["tiny", 2]}
    sampling = {"seed": 0, "steps": 2, "cfg": 2, "sampler_name": "euler", "scheduler": "karras"}
    sampling |= {"positive": ["text", 0], "negative": ["text", 0], "latent": ["empty", 0]}
    return {
        "tiny": node("Tiny", name=architecture),
        "text": node("CLIPTextEncode", clip=["tiny", 1], text=""),
        "trainer": ours("ASIGTrainer", dataset="example: one hotel room", **models, **training),
        "empty": ours("EmptySphere", level=2, batch_size=1),
        "sampler": ours(
            "SAPSampler", model=["trainer", 0], denoise=1, allow_untrained=False, **sampling
        ),
        "sphere": ours("DecodeSphere", latent=["sampler", 0], vae=["tiny", 2]),
        "render": ours("RenderSphere", sphere=["sphere", 0], width=0, frames=2),
        "probe": node("Probe", value=["render", 0]),
        "saver": node("SaveLatent", samples=["sampler", 0], filename_prefix=f"latents/{name}"),
    }
