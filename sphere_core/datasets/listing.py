"""The panoramas and captions of a folder, as users of other trainers keep them."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..files.formats import READABLE
from ..files.text import read_text

MANIFEST, REJECTED = "manifest.jsonl", "rejected.txt"
CAPTION_SUFFIXES, TABLES = (".txt", ".caption"), ("metadata.jsonl", "metadata.csv")
CAPTION_COLUMNS = ("text", "caption", "prompt")
UNREMARKABLE = re.compile(
    rf"\..*|thumbs\.db|desktop\.ini|__macosx|{REJECTED}|contact_sheets|.*\.hdr\.xmp"
)
REPEATED = re.compile(r"\d+_.*")  # kohya's folders, such as 10_rooms
MAPS = r"mask|depth(map)?|normal(map)?|semantic|masklabel|condlabel"
AUXILIARY = re.compile(
    rf"(.*[_-])?({MAPS}|label|control|conditioning|thumb\w*|cache|reg)s?([_-].*)?"
)
MAP_OF = re.compile(rf"(.+)[_.-]({MAPS})")  # such as room_mask.png, beside room.jpg
MOST_NAMED = 20  # for each reason


@dataclass
class Listing:
    """What `folder` holds. Every file is a picture, a caption, or `left_out` under a reason."""

    folder: Path
    pictures: list[Path] = field(default_factory=list)
    caption_files: dict[Path, Path] = field(default_factory=dict)  # by picture
    rows: dict[Path, str] = field(default_factory=dict)  # the captions in tables
    left_out: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, folder: Path) -> "Listing":
        """Subfolders count where no picture lies beside them, and so do kohya's numbered ones."""
        if not folder.is_dir():
            raise FileNotFoundError(f"{folder} is not a folder. Name the folder of your panoramas.")
        listing = cls(folder)
        listing._match_captions(list(listing._walk(folder)))
        used = {_folded(path) for path in listing.pictures}
        if strays := [path for path in listing.rows if _folded(path) not in used]:
            listing.left_out["a table's row with no picture"] = strays
        if not listing.pictures:
            raise ValueError(
                f"{folder} holds no panoramas, so there is nothing to train on. Fill it with JPEG, "
                f"PNG, WebP, TIFF, EXR or HDR pictures.\n{listing.remarks()}".strip()
            )
        return listing

    @cached_property
    def captions(self) -> dict[Path, str]:
        """Each picture's text, on one line. Its own file comes before a table."""
        rows = {_folded(path): text for path, text in self.rows.items()}
        texts = {path: rows[_folded(path)] for path in self.pictures if _folded(path) in rows}
        own = {path: read_text(file) for path, file in self.caption_files.items()}
        texts = own | texts | {path: text for path, text in own.items() if text.strip()}
        return {path: " ".join(text.split()) for path, text in texts.items()}

    def name(self, path: Path) -> str:
        """A file's path inside the folder."""
        return (path.relative_to(self.folder) if self.folder in path.parents else path).as_posix()

    def key(self, picture: Path) -> str:
        """What its partner in another folder has too, whatever the case and the accents' form."""
        return _folded(picture.relative_to(self.folder).with_suffix(""))

    def remarks(self) -> str:
        """A line for each reason that files were left out."""
        lines = []
        for reason, paths in self.left_out.items():
            more = f" and {len(paths) - MOST_NAMED} more" if len(paths) > MOST_NAMED else ""
            lines.append(
                f"Left out, as {reason}: {', '.join(map(self.name, paths[:MOST_NAMED]))}{more}"
            )
        return "\n".join(lines)

    def _walk(self, folder: Path) -> Iterator[Path]:
        """Sort the entries, and give those that may be captions."""
        entries = [
            p for p in sorted(folder.iterdir()) if not UNREMARKABLE.fullmatch(p.name.lower())
        ]
        known, stems = len(self.pictures), {p.stem.lower() for p in entries if _is_picture(p)}
        for path in (path for path in entries if not path.is_dir()):
            if path.name.lower() in TABLES:
                self.rows |= {folder / name: text for name, text in _rows(path)}
            elif path.suffix.lower() in CAPTION_SUFFIXES:
                yield path
            elif reason := _reason_to_leave(path, stems):
                self.left_out[reason].append(path)
            else:
                self.pictures.append(path)
        descend = len(self.pictures) == known
        for path in (path for path in entries if path.is_dir()):
            name, is_dataset = path.name.lower(), (path / MANIFEST).exists()
            wanted = (descend or REPEATED.fullmatch(name)) and not AUXILIARY.fullmatch(name)
            if (wanted or name == "captions") and not is_dataset and not path.is_symlink():
                yield from self._walk(path)
            else:
                self.left_out["another folder (name it by itself to use it)"].append(path)

    def _match_captions(self, files: list[Path]) -> None:
        """By the same name, then by that in any case, and then in a folder of captions."""
        files = sorted(files, key=_preference)  # the last one wins
        exact = {file.with_suffix(""): file for file in files}
        folded = {_folded(stem): file for stem, file in exact.items()}
        homes, stems = (
            {path.parent for path in self.pictures},
            Counter(_folded(p.stem) for p in self.pictures),
        )
        apart = {_folded(file.stem): file for file in files if file.parent not in homes}
        for picture in self.pictures:
            stem, word = picture.with_suffix(""), _folded(picture.stem)
            beside = exact.get(stem) or folded.get(_folded(picture)) or folded.get(_folded(stem))
            if file := beside or (apart.get(word) if stems[word] == 1 else None):
                self.caption_files[picture] = file
        if unused := sorted({*files} - {*self.caption_files.values()}):
            self.left_out["text that no picture takes as its caption"] = unused


def _preference(caption: Path) -> tuple[bool, bool]:
    return "caption" in caption.parent.name.lower(), caption.suffix.lower() == ".txt"


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in READABLE


def _reason_to_leave(path: Path, stems: set[str]) -> str:
    if path.suffix.lower() == ".insp":
        return "unstitched (export it from the camera's program)"
    if not _is_picture(path):
        return "not a JPEG, PNG, WebP, AVIF, TIFF, EXR or HDR (export a picture as one of those)"
    source = MAP_OF.fullmatch(path.stem.lower())
    return "a mask or map of another picture" if source and source[1] in stems else ""


def _rows(table: Path) -> Iterator[tuple[str, str]]:
    """File names and captions, from the table of a Hugging Face image folder."""
    text = read_text(table)
    try:
        if table.suffix.lower() == ".csv":
            rows = list(_csv_rows(text))
        else:
            rows = [json.loads(line) for line in text.split("\n") if line.strip()]
        for row in rows:
            column = next((name for name in CAPTION_COLUMNS if name in row), "text")
            if None in row:
                raise csv.Error(
                    f"the caption of {row['file_name']} has a separator, and needs quotes"
                )
            yield row["file_name"].strip().replace("\\", "/"), str(row[column] or "")
    except (ValueError, KeyError, TypeError, AttributeError, csv.Error) as error:
        raise ValueError(
            f'{table} can\'t be read ({error!r}). Give each row a "file_name" and a "text", and '
            "name them in a CSV's first line."
        ) from error


def _csv_rows(text: str) -> Iterator[dict[Any, Any]]:
    """The header alone shows the separator, since captions are full of commas and apostrophes."""
    header, _, _ = text.lstrip().partition("\n")
    separator = csv.Sniffer().sniff(header, ",;\t|").delimiter if header else ","
    rows = csv.DictReader(io.StringIO(text.lstrip()), delimiter=separator, skipinitialspace=True)
    rows.fieldnames = [name.strip().lower().replace(" ", "_") for name in rows.fieldnames or ()]
    return (row for row in rows if any(row.values()))


def _folded(name: Path | str) -> str:
    return unicodedata.normalize("NFC", str(name)).casefold()
