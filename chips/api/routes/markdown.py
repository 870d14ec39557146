"""Reads Markdown for the app, which draws the tree as elements and text, never as markup."""

import re
from typing import TYPE_CHECKING, Any

import trio
from attrs import frozen

from chips.api.request import Request
from chips.api.table import Reply, reply, route
from chips.core.events.senders import PERSON

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_CHARACTERS = 20_000

# Links, images, references, entities and HTML stay text, since each can hide what it holds.
_BLOCKS = ("blockquote", "fence", "heading", "hr", "list", "table")
_SPANS = ("backticks", "emphasis", "escape", "newline")
_MARKERS = re.compile(r"[\s#*+\-:>\\_`|~.)]")


@frozen(kw_only=True)
class MarkdownText:
    text: str


@frozen(kw_only=True)
class MarkdownTree:
    """A node is a string, or a list of a tag and then nodes."""

    nodes: tuple[Any, ...] | None


def _nodes(tokens: list["Token"]) -> list[Any]:
    open_nodes: list[list[Any]] = [[]]
    for token in tokens:
        node = open_nodes[-1]
        if token.nesting > 0:
            number = [["number", token.info + token.markup]] if token.info else []
            node.append([token.tag, *number])
            open_nodes.append(node[-1])
        elif token.nesting < 0:
            open_nodes.pop()
        elif token.type == "fence":
            node.append(["pre", *([["info", token.info]] if token.info else []), token.content])
        elif token.children is not None:
            node.extend(_nodes(token.children))
        else:
            node.append([token.tag, token.content] if token.tag else token.content)
    return open_nodes[0]


def _text_of(nodes: list[Any]) -> str:
    return "".join(node if isinstance(node, str) else _text_of(node[1:]) for node in nodes)


def read_markdown(text: str) -> list[Any] | None:
    """None if the text is too long, or if formatting would drop anything but Markdown's markers."""
    # Imported late, so that a server that never shows Markdown never holds the parser.
    from markdown_it import MarkdownIt

    if len(text) > MAX_CHARACTERS:
        return None
    try:
        nodes = _nodes(MarkdownIt("zero").enable(_BLOCKS + _SPANS).parse(text))
        is_whole = _MARKERS.sub("", _text_of(nodes)) == _MARKERS.sub("", text)
    except RecursionError:
        return None
    return nodes if is_whole else None


@route("POST", "/v1/markdown", PERSON, MarkdownTree, body=MarkdownText)
async def format_markdown(request: Request, body: MarkdownText) -> Reply:
    """Markdown as a tree, or null where it is better shown as it is. Nothing is logged."""
    await request.prove()
    return reply({"nodes": await trio.to_thread.run_sync(read_markdown, body.text)})
