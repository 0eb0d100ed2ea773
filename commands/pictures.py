"""`omnipano convert` and `omnipano generate`."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from ..sphere_core.image.kinds import EYES, FACE_NAMINGS, FILTERS, KINDS
from .arguments import Commands, degrees, size
from .omni_options import Choice, add_sampling_options, request_of


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "convert",
        help="change a picture's projection or format",
        epilog=f"KIND: {', '.join(KINDS)}.",
    )
    parser.set_defaults(run=convert)
    add = parser.add_argument
    add("input", metavar="IN", type=Path, help="a picture, or any one face of a cube")
    add("output", metavar="OUT", type=Path, help="a new .png, .jpg, .webp, .tif, .exr or .hdr file")
    kind = {"choices": KINDS, "metavar": "KIND"}
    add("--from", dest="source", **kind, help="(default: equirect)")
    add("--to", dest="target", **kind, default="equirect", help="(default: equirect)")
    add("--size", type=size, default=(0, 0), metavar="WxH", help="(default: the source's density)")
    add("--yaw", type=degrees, default=0, help="degrees to the right")
    add("--pitch", type=degrees, default=0, help="degrees up")
    add("--roll", type=degrees, default=0, help="degrees clockwise")
    add("--fov", type=degrees, default=0, help="degrees across the result, or else the source")
    add("--from-fov", type=degrees, default=0, help="of the source, when both have one")
    add("--level", action="store_true", help="the angles are the source's tilt: undo it")
    add("--eye", choices=EYES, default="mono", help="the half of a stereo pair to read")
    add("--filter", choices=FILTERS, default="smooth")
    add("--faces", choices=FACE_NAMINGS, default="words", help="how cube-faces are named")

    parser = commands.add_parser("generate", help="make or edit a panorama")
    parser.set_defaults(run=generate)
    add = parser.add_argument
    add("prompt", metavar="PROMPT", help="a caption, or with --image an instruction")
    add("-o", "--output", type=Path, required=True, help="a new picture; .exr keeps HDR")
    add("--image", type=Path, action="append", default=[], help="an input panorama; up to three")
    add_sampling_options(parser)


def convert(args: argparse.Namespace) -> str:
    from ..sphere_core.files.converting import convert_file
    from ..sphere_core.files.skybox import ENGINES
    from ..sphere_core.image.conversion import Conversion

    (width, height), aim = args.size, (args.yaw, args.pitch, args.roll)
    options = args.fov, args.from_fov, args.level, args.eye, args.filter
    conversion = Conversion(args.source or "equirect", args.target, width, height, *aim, *options)
    files = convert_file(
        args.input, args.output, conversion, ENGINES[args.faces], bool(args.source)
    )
    return "\n".join(map(str, files))


def generate(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from ..omni_core.pipeline import check_request, make_panorama
    from ..omni_core.sources import Source, read_sphere
    from ..omni_core.suitability import is_photograph, require_editable
    from ..omni_core.views import split
    from ..sphere_core.files.atomic import require_writable
    from ..sphere_core.files.picture import Picture, image_format
    from ..sphere_core.files.writing import write_picture
    from ..sphere_core.geometry import Equirect
    from ..sphere_core.runtime.vae import load_codec

    output: Path = args.output
    require_writable(output)
    image_format(output)
    request, pictures = request_of(args, args.prompt), [read_sphere(path) for path in args.image]
    sources = [Source.of(picture) for picture in pictures]
    if pictures:
        image_format(output, *pictures[0].size)
    choice = Choice.of(args)
    check_request(choice.spec, request, choice.layout, len(sources))
    if sources and not (args.allow_untrained or choice.loras):
        views = split(sources[0].panorama, choice.layout, sources[0].mask)
        require_editable(choice.spec.metadata, args.prompt, is_photograph(views.pixels))
    if sources and sources[0].mask is not None:
        print(f"Only the transparent part of {args.image[0]} will change.", file=sys.stderr)
    codec, model = load_codec(args.vae), choice.load()
    with tqdm(desc="Sampling", total=len(request.times) - 1) as bar:
        made = make_panorama(model, codec, request, choice.layout, sources, lambda *_: bar.update())
    first = pictures[0] if pictures else Picture(made)
    info = replace(first.info, projection=Equirect.of(made))
    write_picture(output, Picture(made, bits=first.bits, info=info))
    return output
