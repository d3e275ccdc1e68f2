"""An article's running prose, without its tables, references, captions and lists."""

import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from degsem_core.corpus.passages import HOLE
from degsem_core.corpus.wiki_templates import template_text

_INLINE_TAGS = re.compile("a|abbr|b|big|cite|code|em|font|i|kbd|mark|nowiki|q|s|samp|small|span|strong|sub|tt|u|var")
_BLOCK_TAGS = re.compile("blockquote|center|div|includeonly|noinclude|onlyinclude|p|section")
_FORMULA_TAGS = re.compile("ce|chem|hiero|math")
_LIST_MARKUP = {"li", "dt", "dd"}
_NOT_PROSE_LINK = re.compile(r"\s*(file|image|media|category|[a-z]{2,3}(-[a-z]+)*|simple)\s*:\S", re.IGNORECASE)
_MEDIA_LINK = re.compile(r"\s*(file|image|category)\s*:", re.IGNORECASE)
# Most of an article's markup is in its references and plain links. A pattern deals with those far sooner than a parser.
_REFERENCE = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>", re.I | re.S
)
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]{}<>|:\n]*+\|)?([^\[\]{}<>|:=\n]++)\]\]")
# What is left of a table or template whose markup was never closed.
_LEFTOVER = re.compile(r"^\s*[|!{}*#]|\{\{|\}\}|\{\||\|\}|\|\||\[\[|\]\]|</?ref\b")
_EMPTIED_BRACKETS = re.compile(rf" ?\([\s,;:]*\)| ?\([^(){HOLE}]*+{HOLE}[^()]*+\)|(?<=\()[\s,;]+")
# A template between sentences is a note or a box, and takes nothing from them.
_HOLE_BETWEEN_SENTENCES = re.compile(rf"""(?:^|(?<=[.!?])|(?<=[.!?]["”')]))\s*+(?:{HOLE}\s*+)++(?=[A-Z"“]|$)""")


def strip_markup(wikitext: str) -> Iterator[str]:
    """Paragraphs. As in MediaWiki, a single line break does not end one."""
    simpler = _PLAIN_LINK.sub(r"\1", _REFERENCE.sub("", wikitext))
    # An unclosed '' would make the parser give up on the table around it.
    text = _render(mwparserfromhell.parse(simpler, skip_style_tags=True))
    lines = re.sub(r"'{2,}|__[A-Z]+__", "", text).split("\n")
    kept = ["" if _LEFTOVER.search(line) or not line.replace(HOLE, "").strip() else line for line in lines]
    for paragraph in filter(str.strip, "\n".join(kept).split("\n\n")):
        paragraph = _EMPTIED_BRACKETS.sub("", paragraph.strip().replace("\n", " "))
        yield _HOLE_BETWEEN_SENTENCES.sub(" ", paragraph).replace(HOLE, f" {HOLE} ") if HOLE in paragraph else paragraph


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
        case nodes.Template():
            return template_text(
                str(node.name),
                (
                    _render(each.value).strip()
                    for each in node.params
                    if not each.showkey or str(each.name).strip().isdigit()
                ),
            )
        case nodes.Tag():
            return _render_tag(node, str(node.tag).lower())
    return ""


def _render_tag(node: nodes.Tag, name: str) -> str:
    if name in _LIST_MARKUP:
        return "*"
    if _INLINE_TAGS.fullmatch(name):
        return _render(node.contents)
    if _BLOCK_TAGS.fullmatch(name):
        return f"\n\n{_render(node.contents)}\n\n"
    return HOLE if _FORMULA_TAGS.fullmatch(name) else " " * (name == "br")
