"""The stage that trains the field, with a tuned decoder, on photographs."""

from pathlib import Path

from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.training.field import FieldRecipe, train_field
from omnipano.sphere_core.datasets.manifest import Example

from .data import training_photos
from .halves import HALVES, VGG_FILE, build_sphere_vae, read_halves
from .plan import Plan
from .timing import ENDLESS, Timer

FEWEST_STEPS = 100


def perceptual_weights(vae: str) -> str | None:
    """VGG16's hub name or, beside a local VAE, its file. Without that, the loss has no LPIPS."""
    if not Path(vae).is_dir():
        return FieldRecipe.vgg
    file = Path(vae, VGG_FILE)
    return str(file) if file.exists() else None


def train_tuned_field(plan: Plan) -> None:
    """Train through the field's own trainer, or go on with that.

    For the SDXL VAE the field starts as the bundled one, and only its adapter from nothing.
    """
    timer, output = Timer(plan, "field", plan.seconds("field")), plan.results / SHIPPED.name
    if output.exists():
        return
    with timer.running():
        # A "puresky" scene has a synthetic ground.
        photos = [path for path in training_photos(plan.photos) if "_puresky" not in path.stem]
        examples = [Example(path, "", path.stem) for path in photos[: plan.size.field_photos]]
        vgg = perceptual_weights(plan.vae)
        if vgg is None:
            print(f"field: there is no {VGG_FILE} in {plan.vae}, so it trains without LPIPS")
        losses = {"vgg": vgg} if vgg else {"perceptual": 0.0}
        # A second turn would double the features that are cached within the stage's time.
        lengths = {"steps": ENDLESS, "adapter_steps": ENDLESS, "turns": 1}
        recipe = FieldRecipe(plan.size.field_level, tune_decoder=True, **lengths, **losses)
        vae = build_sphere_vae(read_halves(plan.vae, HALVES), plan.device)
        bundled = load_field(SHIPPED)
        start = bundled.field if bundled.is_for(vae) else None
        train_field(examples, vae, recipe, timer.run(output), timer.folder / "scenes", start)
    if timer.steps < FEWEST_STEPS:
        print(f"field: only {timer.steps} steps were left after encoding. Raise --minutes.")
