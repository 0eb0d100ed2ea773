"""Text files."""

from pathlib import Path

from .atomic import Writer, write_files


def read_text(path: Path) -> str:
    """UTF-8, with or without Windows' mark. UTF-16 that lacks its own would pass as NULs."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
    return text


def text_writer(text: str) -> Writer:
    """As UTF-8."""
    return lambda file: file.write_text(text, encoding="utf-8")


def write_text(path: Path, text: str, *, replace: bool = False) -> None:
    """As UTF-8, whole or not at all."""
    write_files({path: text_writer(text)}, replace=replace)
