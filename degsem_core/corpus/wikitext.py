"""An article's running prose, without its tables, references, templates, captions and lists."""

import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

_INLINE_TAGS = {
    "b",
    "i",
    "u",
    "em",
    "strong",
    "small",
    "big",
    "span",
    "sub",
    "blockquote",
    "abbr",
    "code",
    "nowiki",
    "p",
}
_LIST_MARKUP = {"li", "dt", "dd"}
_NOT_PROSE_LINK = re.compile(r"\s*(file|image|media|category|[a-z]{2,3}(-[a-z]+)*|simple)\s*:\S", re.IGNORECASE)
_MEDIA_LINK = re.compile(r"\s*(file|image|category)\s*:", re.IGNORECASE)
_END_MATTER = re.compile(r"^==\s*(references|external links|see also|further reading|notes)\s*==", re.I | re.M)
# What is left of a table or template whose markup was never closed.
_LEFTOVER = re.compile(r"^\s*[|!{}*#]|\{\{|\}\}|\{\||\|\}|\|\||\[\[|\]\]|</?ref\b")
_EMPTIED_BRACKETS = re.compile(r" ?\([\s,;:]*\)|(?<=\()[\s,;]+")


def strip_markup(wikitext: str) -> Iterator[str]:
    body = _END_MATTER.split(wikitext, maxsplit=1)[0]
    # An unclosed '' would make the parser give up on the table or reference around it.
    text = _render(mwparserfromhell.parse(body, skip_style_tags=True))
    for line in re.sub(r"'{2,}|__[A-Z]+__", "", text).split("\n"):
        if line.strip() and not _LEFTOVER.search(line):
            yield _EMPTIED_BRACKETS.sub("", line)


def _render(code: Wikicode | None) -> str:
    return "".join(map(_render_node, code.nodes)) if code else ""


def _render_node(node: nodes.Node) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.HTMLEntity():
            return node.normalize()
        case nodes.Wikilink() if not _NOT_PROSE_LINK.match(title := str(node.title)) and not _MEDIA_LINK.match(title):
            return _render(node.text or node.title)
        case nodes.ExternalLink():
            return _render(node.title)
        case nodes.Tag():
            name = str(node.tag).lower()
            if name in _LIST_MARKUP:
                return "*"
            return _render(node.contents) if name in _INLINE_TAGS else " " * (name == "br")
    return ""
