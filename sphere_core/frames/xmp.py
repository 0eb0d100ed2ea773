"""XMP packets, as their top-level properties."""

import re
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree
from xml.sax.saxutils import escape

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "GPano": "http://ns.google.com/photos/1.0/panorama/",
    "GSpherical": "http://ns.google.com/videos/1.0/spherical/",
    "GImage": "http://ns.google.com/photos/1.0/image/",
    "omnipano": "urn:omnipano:xmp:1",
    "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "cc": "http://creativecommons.org/ns#",
}
PREFIXES = {uri: prefix for prefix, uri in NAMESPACES.items()}
LISTS = {
    "dc:creator": "Seq",
    "dc:subject": "Bag",
    **dict.fromkeys(["dc:rights", "dc:title", "dc:description"], "Alt"),
}
DEEPEST = 12  # elements; real properties nest about five


def read_tags(packet: bytes, prefix: str) -> dict[str, str]:
    """The text of each tag with a prefix of `NAMESPACES`, as an attribute or as an element."""
    fields = (
        pair for part in _parse(packet) for pair in [(part.tag, part.text), *part.attrib.items()]
    )
    named = ((_prefixed(name).partition(":"), text or "") for name, text in fields)
    return {name: text.strip() for (own, _, name), text in named if own == prefix}


def read_properties(packet: bytes) -> dict[str, str]:
    """Each property's XML by its name, with the prefixes of `NAMESPACES`."""
    properties = {}
    roots = (part for part in _parse(packet) if _prefixed(part.tag) == "rdf:RDF")
    for description in (part for root in roots for part in root):
        for key, text in description.attrib.items():
            properties[_prefixed(key)] = make_property(_prefixed(key), text)
        for element in description:
            copy = _with_prefixes(element, DEEPEST)
            properties[copy.tag] = ElementTree.tostring(copy, "unicode")
    return properties


def make_property(name: str, *texts: str) -> str:
    """A property's XML. Only those of `LISTS` hold more than their first text."""
    items = [escape(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", text)) for text in texts]
    if name not in LISTS:
        return f"<{name}>{items[0]}</{name}>"
    language = ' xml:lang="x-default"' if LISTS[name] == "Alt" else ""
    listed = "".join(f"<rdf:li{language}>{item}</rdf:li>" for item in items)
    return f"<{name}><rdf:{LISTS[name]}>{listed}</rdf:{LISTS[name]}></{name}>"


def make_packet(properties: Iterable[str]) -> bytes:
    """A packet of properties, or nothing if there are none."""
    if not (body := "".join(properties)):
        return b""
    used = "".join(f' xmlns:{n}="{uri}"' for n, uri in NAMESPACES.items() if f"{n}:" in body)
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">'
        f'<rdf:Description rdf:about=""{used}>{body}</rdf:Description>'
        '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def _parse(packet: bytes) -> Iterator[ElementTree.Element]:
    """Every element of a packet, or none of a damaged one, which no viewer could use either."""
    try:
        return ElementTree.fromstring(packet[packet.find(b"<") : packet.rfind(b">") + 1]).iter()
    except (ElementTree.ParseError, LookupError, ValueError):
        return iter(())


def _prefixed(name: str) -> str:
    uri, _, local = name[1:].rpartition("}")
    return f"{PREFIXES[uri]}:{local}" if uri in PREFIXES else name


def _with_prefixes(element: ElementTree.Element, depth: int) -> ElementTree.Element:
    attributes = {_prefixed(name): text for name, text in element.attrib.items()}
    copy = ElementTree.Element(_prefixed(element.tag), attributes)
    copy.text = None if len(element) else element.text
    copy.extend([_with_prefixes(child, depth - 1) for child in element if depth])
    return copy
