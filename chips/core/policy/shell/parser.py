"""Turns shell text into a script, or says why it cannot.

tree-sitter supplies the structure, but it is a forgiving parser made for editors: it misses some
substitutions and splits some words, and reports no error. So its tree is only a guide. A cursor
follows it through the text, every character is read again by bash's own rules, and any place where
the two disagree makes the command unreadable.
"""

import re
from functools import cached_property

from tree_sitter import Node

from chips.core.policy.shell.grammar import tree_of
from chips.core.policy.shell.heredocs import Heredoc, find_heredocs
from chips.core.policy.shell.lexer import WORD_ENDS, Lexer, find_control
from chips.core.policy.shell.syntax import (
    Assignment,
    Compound,
    Entry,
    Redirect,
    Script,
    Simple,
    TooMuch,
    Unreadable,
    Word,
)

MAX_COMMAND = 256 * 1024

_INVALID = "it is not valid shell, or not a form that Chips knows"

_SIMPLE = {"command", "declaration_command", "unset_command", "test_command"}
_SIMPLE |= {"variable_assignment", "variable_assignments", "file_redirect", "herestring_redirect"}
_FLATTENED = {"list", "pipeline", "redirected_statement", "negated_command", "do_group"}
_FLATTENED |= {"elif_clause", "else_clause", "case_item"}
_COMPOUND = {"compound_statement", "subshell", "if_statement", "case_statement"}
_COMPOUND |= {"while_statement", "for_statement", "c_style_for_statement", "function_definition"}
_JOINTS = {"&": "&", "&&": "&&", "||": "||", "|": "|", "|&": "|"}

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*+(?:#[^\n]*)?")
_OPERATOR = re.compile(r";;&|;;|;&|&&|\|\||\|&|&>|\(\(|[;&|()]")
_REDIRECT = re.compile(r"&>>?|[0-9]*+(?:>>|>\||>&|<&|<<<|<<|<>|[<>](?!\())")
_ASSIGNED = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)\+?=")
_LOOP_HEAD = re.compile(r"for[ \t]+([A-Za-z_][A-Za-z0-9_]*)[ \t]+in(?=[ \t])")
_TEST_OPERATOR = re.compile(r"(?:[ \t()|&]|\\\n|[<>](?!\())*+")


def parse(text: str, script: Script, depth: int = 0) -> None:
    """Add the text's commands to `script`, which keeps those read before any failure."""
    if len(text) > MAX_COMMAND:
        raise TooMuch(f"it is longer than {MAX_COMMAND // 1024} KB")
    if find_control(text):
        raise Unreadable("it holds control characters")
    _Parser(text, depth).read_all(script)


class _Parser(Lexer):
    def __init__(self, text: str, depth: int, is_body: bool = False) -> None:
        super().__init__(text, depth)
        self.is_body = is_body
        self.heredocs = find_heredocs(text) if "<<" in text and not is_body else {}
        self.awaited: Heredoc | None = None
        self.in_substitution = 0

    @cached_property
    def root(self) -> Node:
        return tree_of(self.text, self.heredocs)

    def read_all(self, script: Script) -> None:
        self.block(self.root.children, Compound("group", body=script))
        self.skip_lines()
        if self.at < len(self.text) or self.awaited or self.root.has_error:
            raise Unreadable(_INVALID)

    def script_in(self, text: str) -> Script:
        script: Script = []
        parse(text, script, self.depth + 1)
        return script

    def substitution(self) -> Script:
        if self.is_body:
            line = self.peek(500).partition("\n")[0]
            apart = _Parser(line, self.depth + 1)
            script = apart.substitution()
            self.at += apart.at
            return script
        opener = self.root.descendant_for_byte_range(self.at, self.at + 2)
        node = opener and opener.parent
        if not node or not node.type.endswith("_substitution") or node.has_error:
            raise Unreadable(_INVALID)
        self.at += 2
        outer, self.awaited = self.awaited, None
        inside = Compound("subshell")
        self.in_substitution += 1
        self.block(node.children[1:], inside)
        self.in_substitution -= 1
        if self.awaited or self.at != node.end_byte:
            raise Unreadable(_INVALID)
        self.awaited = outer
        return inside.body

    def skip_lines(self) -> None:
        while self.take(_BLANKS) and self.peek() == "\n":
            if self.awaited and self.awaited.line_end != self.at:
                raise Unreadable(_INVALID)
            self.at = self.awaited.end if self.awaited else self.at + 1
            self.awaited = None

    def block(self, nodes: list[Node], into: Compound) -> None:
        """Read sibling nodes into one flat body: which branch runs makes no difference here."""
        self.depth += 1
        self.check_depth()
        waiting, joint, negated = nodes[::-1], ";", False
        while waiting:
            node = waiting.pop()
            kind = node.type
            if kind in _FLATTENED:
                waiting += node.children[::-1]
            elif kind == "comment" or node.start_byte < node.end_byte <= self.at:
                continue
            elif not node.is_named:
                self.token(kind, node)
                negated = negated or kind == "!"
                joint = joint if kind == "!" else _JOINTS.get(kind, ";")
            elif kind in _SIMPLE or kind in _COMPOUND:
                self.skip_lines()
                if self.at != node.start_byte:
                    raise Unreadable(_INVALID)
                into.body.append(Entry(joint, negated, self.command(node)))
                # The grammar sometimes runs two lines into one command.
                while self.at < node.end_byte and self.peek() == "\n":
                    self.skip_lines()
                    into.body.append(Entry(";", False, self.simple()))
                if self.at < node.end_byte:
                    raise Unreadable(_INVALID)
                joint, negated = ";", False
            elif node.parent and node.parent.type.startswith(("case_", "function_")):
                self.skip_lines()
                into.words.append(self.word())
            else:
                raise Unreadable(_INVALID)
        self.depth -= 1

    def token(self, token: str, node: Node) -> None:
        self.skip_lines()
        operator = _OPERATOR.match(self.text, self.at)
        end = self.at + len(token)
        stands_alone = operator[0] == token if operator else self.text[end : end + 1] in WORD_ENDS
        if self.peek(len(token)) != token or end != node.end_byte or not stands_alone:
            raise Unreadable(_INVALID)
        self.at = end

    def command(self, node: Node) -> Simple | Compound:
        start, kind = self.at, node.type
        if self.peek(3) in ("[[ ", "[[\t"):
            compound = self.test()
        elif kind in _SIMPLE:
            return self.simple()
        elif self.peek(2) == "((":
            compound = Compound("arithmetic", words=[(self.arithmetic(),)])
        elif kind == "for_statement":
            compound = self.for_head()
        elif kind == "c_style_for_statement":
            self.at = node.children[1].start_byte
            if self.text[start : self.at + 2].replace(" ", "") != "for((":
                raise Unreadable(_INVALID)
            compound = Compound("while", words=[(self.arithmetic(),)])
        elif kind == "while_statement":
            compound = Compound("while")
        elif kind == "function_definition":
            compound = Compound("function")
        else:
            compound = Compound("subshell" if kind == "subshell" else "group")
        compound.text = self.text[start : self.at]
        if compound.kind not in ("test", "arithmetic"):
            self.block(node.children, compound)
        while self.take(_BLANKS) and (redirect := self.redirect()):
            compound.redirects.append(redirect)
        return compound

    def for_head(self) -> Compound:
        head = self.take(_LOOP_HEAD)
        if not head:
            raise Unreadable(_INVALID)
        loop = Compound("for", name=head[1])
        while self.take(_BLANKS) and self.at_word():
            loop.words.append(self.word())
        return loop

    def test(self) -> Compound:
        self.at += 2
        test = Compound("test")
        while self.take(_TEST_OPERATOR):
            start = self.at
            word = self.word()
            if self.text[start : self.at] == "]]":
                break
            if self.text[start] == "#":
                raise Unreadable(_INVALID)
            test.words.append(word)
        return test

    def simple(self) -> Simple:
        simple, start = Simple(), self.at
        while self.take(_BLANKS):
            begun = self.at
            if redirect := self.redirect():
                simple.redirects.append(redirect)
            elif not self.at_word():
                break
            elif not simple.words and (assigned := self.take(_ASSIGNED)):
                values = self.assigned_values()
                simple.assignments.append(
                    Assignment(self.text[begun : self.at], assigned[1], values)
                )
            else:
                start = start if simple.words else begun
                simple.words.append(self.word())
                simple.text = self.text[start : self.at]
                if self.text[begun] == "{" and self.peek() in ("<", ">"):
                    raise Unreadable("a redirection sets a variable")
        if self.peek() == "(":
            raise Unreadable(_INVALID)
        return simple

    def assigned_values(self) -> tuple[Word, ...]:
        if self.peek() != "(":
            return (self.word() if self.at_word() else "",)
        self.at += 1
        values = []
        self.skip_lines()
        while self.at_word() and self.peek() != "[":
            values.append(self.word())
            self.skip_lines()
        closed = self.peek() == ")"
        self.at += 1
        if not closed or self.at_word():
            raise Unreadable(_INVALID)
        return tuple(values)

    def redirect(self) -> Redirect | None:
        start = self.at
        if not (found := self.take(_REDIRECT)):
            return None
        operator = found[0].lstrip("0123456789")
        if operator == "<<":
            target = self.heredoc()
        else:
            self.take(_BLANKS)
            closes = operator.endswith("&") and self.peek() == "-"
            target = self.word()
            if closes and target != "-":
                raise Unreadable(_INVALID)
        return Redirect(self.text[start : self.at], operator, target)

    def heredoc(self) -> Word:
        heredoc = self.heredocs.get(self.at - 2)
        if not heredoc or self.awaited:
            raise Unreadable("its here-document has no clear end")
        heredoc.check(bool(self.in_substitution))
        self.at, self.awaited = heredoc.operator_end, heredoc
        if not heredoc.expands:
            return heredoc.body
        if heredoc.body.count("$(") + heredoc.body.count("`") > 200:
            raise TooMuch("its here-document runs too many commands")
        return tuple(_Parser(heredoc.body, self.depth + 1, is_body=True).quoted_text(""))
