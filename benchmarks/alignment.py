"""How exactly views come back that an editor zoomed, shifted, cropped or padded."""

import argparse
import random
import sys
from pathlib import Path

from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.geometry import Equirect, Perspective, resample_masked
from omnipano.sphere_core.views.edits.insertion import Insertion

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.editors import EDITORS, misplacement, with_disc
from support.sphere import cap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panoramas", type=Path, nargs="+")
    errors, offsets, rng = {}, {}, random.Random(0)
    for index, path in enumerate(parser.parse_args().panoramas):
        panorama, editor = read_whole(path), [*EDITORS.values()][index % len(EDITORS)]
        aim, width = (rng.uniform(-180, 180), rng.uniform(-25, 10)), panorama.shape[-1]
        camera = Perspective(384, 384, 80, yaw=aim[0], pitch=aim[1])
        painted = with_disc(resample_masked(panorama, None, Equirect.of(panorama), camera)[0])
        try:
            insert = Insertion(camera, report=lambda _: None)
            result, exact = (insert(view, panorama).panorama for view in (editor(painted), painted))
        except ValueError:
            print(f"{path.stem} was refused, as it can't be aligned.")
            continue
        away = (cap(width, *aim, 45) & ~cap(width, *aim, 16))[0, 0]
        errors[path.stem] = 255 * float((result - panorama).abs()[..., away].mean())
        offsets[path.stem] = misplacement(result, exact, camera)
    for title, figures in (
        ("Error away from the edit, of 255", errors),
        ("Offset, pixels", offsets),
    ):
        worst = sorted(figures, key=figures.get)[::-1]
        listed = ", ".join(f"{name} {figures[name]:.2f}" for name in worst[:4])
        print(f"{title}: median {figures[worst[len(worst) // 2]]:.2f}; worst {listed}")


if __name__ == "__main__":
    main()
