"""What a build records beside the pictures that it makes, in `scene.json`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from ..files.tensors import read_json
from .manifest import VERSION

# A note takes its second name once the manifest lists its records.
PENDING, LISTED = "pending.json", "scene.json"
DRAFT, RETIRED = ".draft", ".replaced"
# A copy's folder ends in its index, and then in its origin if another picture had the name.
COPY_NAME = re.compile(r"(?P<stem>.+/.+?)_(?P<index>\d{1,2})(_[0-9a-f]{8})?")


@dataclass
class Note:
    """What was built in the dataset's folder `name`. The stored formats' page has the fields."""

    name: str
    digest: str
    lines: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    origin: str = ""
    batch: str = ""
    root: str = ""
    content: str = ""
    subject: str = ""
    words: str = ""
    text: bool = True
    pending: bool = False

    def __post_init__(self) -> None:
        self.subject = self.subject or subject_of(self.name, self.origin)

    @property
    def copy_index(self) -> int:
        """0 for the panorama as it is, and more for a turned copy."""
        return split_name(self.name)[1]

    @property
    def file_name(self) -> str:
        return f"{self.name}/{PENDING if self.pending else LISTED}"

    def to_json(self) -> str:
        stored = {key: x for key, x in asdict(self).items() if key not in ("name", "pending")}
        return json.dumps({"version": VERSION, **stored})


def split_name(name: str) -> tuple[str, int]:
    """What the folders of a picture's copies have in common, and this copy's index."""
    match = COPY_NAME.fullmatch(name)
    return (match["stem"], int(match["index"])) if match else (name, 0)


def subject_of(name: str, origin: str) -> str:
    """The key under which the edits of a picture's copies are stored."""
    stem, _ = split_name(name)
    return name if stem == name else f"{stem}@{origin}"


def read_notes(folder: Path) -> dict[str, Note]:
    """Every built folder's note, by the folder's name inside the dataset."""
    known, notes = {each.name for each in fields(Note)}, {}
    patterns = [f"{depth}/{name}" for name in (PENDING, LISTED) for depth in ("*", "*/*")]
    for path in (path for pattern in patterns for path in sorted(folder.glob(pattern))):
        name = path.parent.relative_to(folder).as_posix()
        if name.partition("/")[0] in (DRAFT, RETIRED):
            continue
        stored = read_json(path)
        if "digest" not in stored:  # another program's file of that name
            continue
        if stored.get("version") != VERSION:
            raise ValueError(f"{path} is from a newer omnipano. Update omnipano.")
        own = {key: value for key, value in stored.items() if key in known}
        notes[name] = Note(name, **own, pending=path.name == PENDING)
    return notes


def scene_of(note: Note) -> str:
    """The `scene` of its records."""
    return str(json.loads(note.lines[0]).get("scene", note.name)) if note.lines else note.name


def group_subjects(notes: Iterable[Note]) -> dict[str, list[str]]:
    """For each subject, all that show the same panorama, such as its captions and its objects.

    Those share a `scene`. But so do the rooms of a house, and two pictures of one name, so a scene
    with two subjects of one kind is taken apart.
    """
    kinds: dict[str, dict[str, str]] = defaultdict(dict)
    for note in notes:
        kinds[scene_of(note)][note.subject] = note.subject.partition("/")[0]
    groups: dict[str, list[str]] = {}
    for kind_of in kinds.values():
        is_one_panorama = len(set(kind_of.values())) == len(kind_of)
        for subject in kind_of:
            together = [*kind_of] if is_one_panorama else [subject]
            groups[subject] = max(groups.get(subject, []), together, key=len)
    return groups
