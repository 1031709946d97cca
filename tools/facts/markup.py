"""Markdown as runs of plain text that remember where each character stood."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table").disable(["inline", "text_join"])
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_BULLET = re.compile(r"\s*(?:[•◦▪‣·*+-]|\(?\d{1,2}[.)]|\(?[a-z]\)|\[[ xX]\]|Step \d+[:.])\s+")
_SOURCE_WORD = r"(?:passage|source|document|doc|chunk|context)s?"
_SOURCE_NUMBERS = rf"{_SOURCE_WORD} ?#?\d+\b(?:(?:,? and |, ?| & )(?:{_SOURCE_WORD} ?)?\d{{1,2}}\b)*"
_INLINE = re.compile(
    rf"""(?P<code>(?P<ticks>`+)(?P<code_text>[^`]+)(?P=ticks))
    |(?P<link>!?\[(?!\d{{1,3}}\])(?=[^\[\]]*\]\())|(?P<target>\]\((?:[^()\s]|\([^()\s]*\))*(?:\s+"[^"]*")?\))
    |(?P<url><?(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)"'*\]]>?)
    |(?P<citation>\ ?(?:\[\^?(?P<ids>[^\[\]\n]{{1,200}})\](?:\([^()\s]*\))?|【(?P<wide_ids>[^】\n]{{1,80}})】
        |\((?:(?:see|from|as\ (?:stated|mentioned)\ in|ref:?)\ )?(?P<named>(?-x:{_SOURCE_NUMBERS}))\)))
    |(?P<escape>\\(?=[!-/:-@\[-`{{-~]))
    |(?P<entity>&(?:[a-z]{{2,8}}|\#\d{{2,6}});)
    |(?P<tag></?(?:a|b|i|u|p|em|strong|span|div|br|li|ul|ol|sup|sub|mark|h[1-6])(?:\s[^<>]*)?/?>)
    |(?P<emphasis>(?<![\s*])\*+(?!\d)|\*+(?=[^\s*\d])|(?<![\w*])\*+(?=\d)|(?<=\S)\*\*+|~~|(?<!\w)_+(?=\S)|(?<=\S)_+(?!\w)
        |[\u200b\ufeff\u00ad])
    |(?P<space>\s+)""",
    re.VERBOSE | re.IGNORECASE,
)
_CITATION_ID = re.compile(rf"(?:{_SOURCE_WORD}[ _:-]*)?(\d{{1,3}})(?:[-–](\d{{1,3}}))?(?:[:†].*)?", re.IGNORECASE)
PROSE_CITATION = re.compile(rf"\b{_SOURCE_NUMBERS}", re.IGNORECASE)
FIXED = -1
"""The offset of a character that is read but never flagged or edited: code, or a URL."""


@dataclass
class Block:
    """A paragraph, line, heading or table cell without its markup."""

    kind: Literal["text", "item", "heading", "cell", "code"]
    text: str = ""
    offsets: list[int] = field(default_factory=list)
    """For each character of `text`, its offset in the document, or `FIXED`."""
    citations: list[tuple[int, list[str]]] = field(default_factory=list)
    """Each citation marker's place in `text`, and the ids that it names."""
    start: int = 0
    end: int = 0
    column: str = ""
    row: str = ""


def read_blocks(document: str, citable: frozenset[str] = frozenset()) -> list[Block]:
    lines = [match.span(1) for match in _LINE.finditer(document)]
    blocks: list[Block] = []
    columns: list[str] = []
    row: list[Block] = []
    cursor = item_depth = 0
    tokens = _BLOCKS.parse(document.replace("\ufeff", " "))
    for before, token in zip([None, *tokens], tokens, strict=False):
        item_depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        if token.type == "thead_open":
            columns = []
        if token.map is None:
            continue
        own_lines = lines[token.map[0] : token.map[1]]
        if token.type == "tr_open":
            row, cursor = [], own_lines[0][0]
        elif token.type == "ordered_list_open" and re.fullmatch(
            r"\s*\d+\.\s*", document[own_lines[0][0] : own_lines[-1][1]]
        ):
            # The answer "14." is no empty list.
            blocks.append(_strip_inline(document, own_lines[:1], "text", citable))
        elif token.type == "fence" and token.info.strip() in ("markdown", "md", "text"):
            blocks += _join_wrapped(document, own_lines[1 : 1 + token.content.count("\n")] or [(0, 0)], "text", citable)
        elif token.type in ("fence", "code_block"):
            blocks += _code_blocks(document, own_lines, token.type == "fence", citable)
        elif token.type == "inline" and before and before.type in ("th_open", "td_open"):
            start, cursor = _find(document, token.content.replace("|", "\\|"), cursor, own_lines[0][1])
            cell = _strip_inline(document, [(start, cursor)], "cell", citable)
            if before.type == "th_open":
                columns.append(cell.text)
                continue
            cell.column = columns[len(row)]
            cell.row = row_name(columns[0], row[0].text) if row else ""
            row.append(cell)
            blocks.append(cell)
        elif token.type == "inline" and before:
            contents = token.content.split("\n")
            spans = [
                _find(document, text.strip(), *line, last=True) for text, line in zip(contents, own_lines, strict=False)
            ]
            kind = "heading" if before.type == "heading_open" else "item" if item_depth else "text"
            blocks += _join_wrapped(document, spans, kind, citable)
    return [block for block in blocks if block.text]


def row_name(column: str, value: str) -> str:
    return f"{column} {value}" if value[:1].isdigit() else value


def _find(document: str, content: str, start: int, end: int, *, last: bool = False) -> tuple[int, int]:
    at = document.rfind(content, start, end) if last else document.find(content, start, end)
    return (at, at + len(content)) if at >= 0 else (start, end)


def _code_blocks(document: str, lines: list[tuple[int, int]], fenced: bool, citable: frozenset[str]) -> Iterator[Block]:
    text = document[lines[0][0] : lines[-1][1]]
    # People indent prose and lists too, and those must not pass unread.
    if not fenced and not re.search(r"[={}]|\w\(|;\s*$|^\s*\$ |\s--?\w", text, re.MULTILINE):
        yield from _join_wrapped(document, lines, "text", citable)
        return
    for start, end in lines:
        if not document[start:end].lstrip().startswith(("```", "~~~")) and document[start:end].strip():
            yield Block("code", document[start:end], list(range(start, end)), start=start, end=end)


def _join_wrapped(
    document: str, lines: list[tuple[int, int]], kind: Literal["text", "item", "heading"], citable: frozenset[str]
) -> Iterator[Block]:
    """Lines that were only wrapped are read as one; a line break that was meant starts a new block."""
    width = max(end - start for start, end in lines)
    groups: list[tuple[bool, list[tuple[int, int]]]] = []
    previous = ""
    for start, end in lines:
        line = document[start:end].strip()
        bullet = _BULLET.match(document, start, end)
        filled = len(previous) > max(40, 0.7 * width) and not re.match(r"\W*[\w ]{1,30}:\W* ", line)
        runs_on = previous.endswith(",") or re.search(r"\b(?:the|a|an|of|in|on|to|and|by|for|at)$", previous)
        if groups and not bullet and (line[:1].islower() or filled or runs_on) and not previous.endswith(":"):
            groups[-1][1].append((start, end))
        else:
            groups.append((bool(bullet), [(bullet.end() if bullet else start, end)]))
        previous = line
    for bulleted, spans in groups:
        block = _strip_inline(document, spans, "item" if bulleted else kind, citable)
        if block.kind == "text" and re.fullmatch(
            r"\s*(\*\*|__)[^*_:]+[^.*_]\1:?\s*", document[block.start : block.end]
        ):
            block.kind = "heading"
        yield block


def _strip_inline(
    document: str,
    spans: list[tuple[int, int]],
    kind: Literal["text", "item", "heading", "cell"],
    citable: frozenset[str],
) -> Block:
    block = Block(kind, start=spans[0][0], end=spans[-1][1])
    characters: list[str] = []

    def add(text: str, offset: int) -> None:
        if text == " " and characters[-1:] in ([], [" "]):
            return
        characters.extend(text)
        block.offsets.extend([FIXED] * len(text) if offset == FIXED else range(offset, offset + len(text)))

    for at, end in spans:
        for match in _INLINE.finditer(document, at, end):
            add(document[at : match.start()], at)
            at = match.end()
            if match["code"] or match["url"]:
                add(match["code_text"] or "the link", FIXED)
            elif match["space"] or (match["tag"] or "").lower().startswith(("<br", "</p", "</li")):
                add(" ", match.start())
            elif match["entity"]:
                add(html.unescape(match[0]), match.start())
            elif match["citation"] and (ids := _cited_ids(match, citable)):
                block.citations.append((len(characters), ids))
            elif match["citation"] and match[0].endswith(")"):
                add(" " if match[0][0] == " " else "", match.start())
                add(match["ids"], match.start("ids"))
            elif match["citation"]:
                add(match[0], match.start())
        add(document[at:end], at)
        add(" ", end)
    block.text = "".join(characters).rstrip()
    del block.offsets[len(block.text) :]
    return block


def _cited_ids(match: re.Match[str], citable: frozenset[str]) -> list[str]:
    """The ids in a bracket, or none if it holds ordinary words."""
    if match["named"]:
        return re.findall(r"\d+", match["named"])
    ids: list[str] = []
    for part in re.split(r"\s*[,;]\s*", match["ids"] or match["wide_ids"]):
        bare = re.sub(rf"^{_SOURCE_WORD}:? ", "", part, flags=re.IGNORECASE)
        if part in citable or bare in citable:
            ids.append(part if part in citable else bare)
        elif numbered := _CITATION_ID.fullmatch(part):
            ids += map(str, range(int(numbered[1]), int(numbered[2] or numbered[1]) + 1))
        elif citable and re.fullmatch(r"[A-Za-z]+[-_:#]?\d+\w*", part):
            ids.append(part)
        else:
            return []
    return ids
