"""Parsing one XML record within the limits."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from degsem_core.base import limits
from degsem_core.base.errors import DegsemError


def parse_xml(data: bytes, url: str) -> Element:
    """`data` is UTF-8. Corpora declare no entities, so a file that does is refused before any expands."""
    builder, parser, depth = TreeBuilder(), expat.ParserCreate("utf-8"), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.XML_DEPTH:
            raise DegsemError(f"{url} nests XML more than {limits.XML_DEPTH} deep, which is past the limit.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        raise DegsemError(f"{url} declares the XML entity {name!r}. Entity declarations are not read.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(data.decode().lstrip("\ufeff \t\r\n"), True)
    except expat.ExpatError as error:
        raise DegsemError(f"{url} is not well-formed XML, and may be truncated: {error}") from None
    return builder.close()
