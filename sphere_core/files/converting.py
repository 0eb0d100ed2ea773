"""Convert a file to another projection or format."""

from dataclasses import replace
from pathlib import Path

from ..geometry.equirect import is_two_to_one
from ..image.conversion import Conversion
from .atomic import require_writable, write_files
from .gpano import find_tilt
from .images import read_panorama, read_picture, require_sphere
from .picture import image_format
from .skybox import WORDS, face_paths, face_writers, read_faces
from .writing import picture_writers


def convert_file(
    source: Path,
    output: Path,
    conversion: Conversion,
    face_names: tuple[str, ...] = WORDS,
    kind_is_given: bool = True,
) -> list[Path]:
    """Keep the depth where the format has it and all that the file knew, and list the new files.

    Unless the source's kind is given, a picture that only has the shape of a sphere is refused.
    """
    to_faces = conversion.target == "cube-faces"
    paths = face_paths(output, face_names) if to_faces else [output]
    floats = 32 in image_format(output).bits
    for path in paths:
        require_writable(path)
    if conversion.source == "cube-faces":
        picture = read_faces(source)
    elif (conversion.source, conversion.eye) == ("equirect", "mono"):
        picture = read_panorama(source)
        if not kind_is_given and is_two_to_one(*picture.size):
            require_sphere(picture, source)
    else:
        picture = read_picture(source)
    if conversion.levels_nothing and not (picture.info.projection and any(find_tilt(picture.tags))):
        raise ValueError(
            f"{source.name} has no tilt in its tags, so --level would do nothing. Give the "
            "camera's --pitch and --roll."
        )
    info = picture.info.converted(conversion, *picture.size)
    _, target = conversion.projections(*picture.size)
    image_format(output, target.width // len(paths), target.height)

    colour, holes = conversion(picture.colour, picture.holes)
    linear = picture.linear or (floats and picture.bits == 32)  # floats pass as they are
    result = replace(picture, colour=colour, holes=holes, linear=linear, info=info)
    writers = (
        face_writers(output, result, face_names) if to_faces else picture_writers(output, result)
    )
    write_files(writers)
    return list(writers)
