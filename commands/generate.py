"""`omnipano generate`."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from .arguments import Commands
from .omni_options import Choice, add_sampling_options, request_of


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("generate", help="make or edit a panorama")
    parser.set_defaults(run=generate)
    add = parser.add_argument
    add("prompt", metavar="PROMPT", help="a caption, or with --image an instruction")
    add("-o", "--output", type=Path, required=True, help="a new picture; .exr keeps HDR")
    add("--image", type=Path, action="append", default=[], help="an input panorama; up to three")
    add_sampling_options(parser)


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
    from ..sphere_core.vae.codec import load_codec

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
