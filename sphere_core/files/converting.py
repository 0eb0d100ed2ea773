"""Convert a file, or each of a folder's, to another projection or format, and finish it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..geometry.equirect import is_two_to_one
from ..runtime.progress import Progress
from ..steps.reproject import Conversion
from .atomic import require_writable, write_files
from .gpano import find_tilt
from .picture import FORMATS, Picture, image_format, named_pictures_in
from .publishing import within_range
from .reading import place, read_picture, require_sphere
from .skybox import WORDS, face_paths, face_writers, read_faces
from .writing import picture_writers

Say = Callable[[str], None]
Step = Callable[[Picture, Say], Picture]


@dataclass(frozen=True)
class Job:
    """What to make of each file. `mend` works on a sphere before it is turned, and `finish` after.

    Unless the source's kind is given, a picture that only has the shape of a sphere is refused.
    """

    conversion: Conversion
    face_names: tuple[str, ...] = WORDS
    kind_is_given: bool = True
    gain_map: bool = False
    half: bool = False
    clip: bool = False  # an HDR that goes into whole numbers, in place of tone-mapping it
    mend: Step | None = None
    finish: Step | None = None

    def paths(self, output: Path) -> list[Path]:
        """The pictures that stand for `output`."""
        to_faces = self.conversion.target == "cube-faces"
        return face_paths(output, self.face_names) if to_faces else [output]


def convert_file(source: Path, output: Path, job: Job, say: Say) -> list[Path]:
    """Keep the depth where the format has it and all that the file knew, and list the new files."""
    floats, paths = 32 in image_format(output).bits, job.paths(output)
    for path in paths:
        require_writable(path)
    picture = _read(source, job)
    conversion = picture.info.with_both_eyes(job.conversion, *picture.size)
    _, target = conversion.projections(*picture.size)
    image_format(output, target.width // len(paths), target.height)
    needs_sphere = job.mend or conversion.levels_nothing
    needs_sphere = needs_sphere or (len(picture.colour) > 1 and picture.linear and not floats)
    if conversion.source != "equirect" and needs_sphere:
        to_sphere = Conversion(conversion.source, eye=conversion.eye, filter=conversion.filter)
        fov = conversion.source_fov or (conversion.fov if conversion.target == "equirect" else 0)
        picture = _converted(picture, replace(to_sphere, source_fov=fov))
        conversion = replace(conversion, source="equirect", eye="mono", source_fov=0)
    picture = job.mend(picture, say) if job.mend else picture
    if conversion.levels_nothing and not (picture.info.projection and any(find_tilt(picture.tags))):
        conversion = _levelling(picture, conversion, say)
    if not (floats or job.clip):  # on the whole sphere, so that a cube's faces agree
        picture = within_range(picture, say)
    picture = _converted(picture, conversion)
    picture = job.finish(picture, say) if job.finish else picture
    picture = replace(picture, half=job.half)
    to_faces = conversion.target == "cube-faces"
    writers = (
        face_writers(output, picture, job.face_names)
        if to_faces
        else picture_writers(output, picture)
    )
    write_files(writers)
    return list(writers)


def convert_folder(
    source: Path, output: Path, suffix: str | None, job: Job, say: Say, progress: Progress = iter
) -> Iterator[Path]:
    """Each picture under its own name, unless that is there already. A bad one stops no other."""
    if job.conversion.source == "cube-faces":
        raise ValueError("A folder of cube faces holds one skybox, or several. Name one face.")
    if source.resolve() == output.resolve():
        raise ValueError("The two folders are the same. Name a new one for the results.")
    todo, failed, pictures = [], [], named_pictures_in(source)
    for path in pictures:
        ending = suffix or (path.suffix if path.suffix.lower() in FORMATS else ".jpg")
        if not all(map(Path.exists, job.paths(result := output / f"{path.stem}{ending}"))):
            todo.append((path, result))
    if done := len(pictures) - len(todo):
        say(f"{done} of {len(pictures)} are in {output} already.")
    for path, result in progress(todo):
        try:
            yield from convert_file(path, result, job, lambda text: say(f"{path.name}: {text}"))  # noqa: B023
        except (OSError, ValueError) as error:
            say(f"{path.name} failed: {error}")
            failed.append(path.name)
    if failed:
        raise ValueError(f"All were converted but {', '.join(failed)}. Mend those, and run again.")


def _read(source: Path, job: Job) -> Picture:
    if job.conversion.source == "cube-faces":
        return read_faces(source)
    picture = read_picture(source, compact=True, gain_map=job.gain_map)
    if (job.conversion.source, job.conversion.eye) == ("equirect", "mono"):
        picture = place(picture)
        if not job.kind_is_given and is_two_to_one(*picture.size):
            require_sphere(picture, source)
    return picture


def _levelling(picture: Picture, conversion: Conversion, say: Say) -> Conversion:
    from ..steps.tilt import UNKNOWN, find_tilt  # SciPy takes a third of a second to load

    tilt = find_tilt(*conversion.first_eye(picture.shown(), picture.holes))
    say(str(tilt or UNKNOWN))
    return replace(conversion, pitch=tilt.pitch, roll=tilt.roll) if tilt else conversion


def _converted(picture: Picture, conversion: Conversion) -> Picture:
    colour, holes = conversion(picture.colour, picture.holes)
    info = picture.info.converted(conversion, *picture.size)
    return replace(picture, colour=colour, holes=holes if holes.any() else None, info=info)
