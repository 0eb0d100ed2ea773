"""`omnipano generate`."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from ..sphere_core.choices import AUTO, DEPTH_KINDS, NOT_DEPTH
from .arguments import Commands
from .omni_options import Choice, add_sampling_options, request_of


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("generate", help="make or edit a panorama")
    parser.set_defaults(run=generate)
    add = parser.add_argument
    add("prompt", metavar="PROMPT", help="a caption, or with --image an instruction")
    add("-o", "--output", type=Path, required=True, help="a new picture; .exr keeps HDR")
    add("--image", type=Path, action="append", default=[], help="an input panorama; up to three")
    add("--keep-location", action="store_true", help="keep the first image's GPS and place names")
    kinds = (*DEPTH_KINDS, NOT_DEPTH)
    add("--depth-kind", choices=kinds, default=AUTO, help="of a depth map (default: auto)")
    add_sampling_options(parser)


def generate(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from ..omni_core.depth_inputs import depth_held_by, depth_note, model_pixels
    from ..omni_core.pipeline import check_request, make_panorama
    from ..omni_core.rewording import reworded, rewording_notes
    from ..omni_core.sources import Source, read_sphere
    from ..omni_core.suitability import is_photograph, require_editable
    from ..omni_core.views import split
    from ..sphere_core.files.atomic import require_writable, write_files
    from ..sphere_core.files.formats import image_format
    from ..sphere_core.files.publishing import ALL_TAGS, NO_LOCATION, Publication
    from ..sphere_core.frames.frame import Encoding, Frame
    from ..sphere_core.geometry import Equirect
    from ..sphere_core.runtime.report import Report
    from ..sphere_core.vae.codec import load_codec

    output: Path = args.output
    require_writable(output)
    image_format(output)
    pictures = [read_sphere(path) for path in args.image]
    if pictures:
        image_format(output, *pictures[0].size)
    choice = Choice.of(args)
    metadata, report = choice.spec.metadata, Report()
    request = request_of(args, reworded(args.prompt, metadata.words, has_image=bool(pictures)))
    for line in rewording_notes(args.prompt, request.prompt):
        print(line, file=sys.stderr)
    sources = []
    for picture in pictures:
        kind = depth_held_by(picture, args.depth_kind)
        pixels = model_pixels(picture, kind, metadata.depth_encoding)
        sources.append(Source.of(picture)._replace(panorama=pixels))
        if kind:
            report.note(depth_note(kind, metadata.depth_encoding))
    check_request(choice.spec, request, choice.layout, len(sources))
    if sources and not (args.allow_untrained or choice.loras):
        views = split(sources[0].panorama, choice.layout, sources[0].mask)
        require_editable(metadata, request.prompt, is_photograph(views.pixels))
    if sources and sources[0].mask is not None:
        print(f"Only the transparent part of {args.image[0]} will change.", file=sys.stderr)
    codec, model = load_codec(args.vae), choice.load()
    with tqdm(desc="Sampling", total=len(request.times) - 1) as bar:
        made = make_panorama(model, codec, request, choice.layout, sources, lambda *_: bar.update())
    frame = Frame(made, Equirect.of(made))
    if pictures:
        encoding = Encoding.HDR if pictures[0].encoding.is_light else Encoding.DISPLAY
        frame = replace(frame, encoding=encoding, metadata=pictures[0].metadata)
    publication = Publication(camera_tags=ALL_TAGS if args.keep_location else NO_LOCATION)
    write_files(publication.writers_at_own_depth(output, frame, report))
    for line in report.lines:
        print(line, file=sys.stderr)
    return output
