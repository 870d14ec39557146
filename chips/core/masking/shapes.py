"""Secrets that their own shape gives away, or their place in a well-known command."""

import re
from collections.abc import Iterator
from functools import cache

from attrs import frozen

from chips.core.masking.spans import Span, could_be_secret, matches, pieces


@frozen
class Shape:
    """`hints` are in lower case, and a text that holds none of them is not searched."""

    kind: str
    hints: tuple[str, ...]
    pattern: str


def _token(kind: str, prefixes: str, rest: str) -> Shape:
    starts = prefixes.split()
    # The prefix comes first in the pattern, which lets the search skip ahead to it.
    either = "|".join(rf"{re.escape(s)}(?<![A-Za-z0-9]{re.escape(s)})" for s in starts)
    after_escape = "|".join(rf"{re.escape(s)}(?<=\\[nt]{re.escape(s)})" for s in starts)
    hints = tuple(start.lower() for start in starts)
    return Shape(kind, hints, rf"((?:{either}|{after_escape}){rest})")


_ALNUM, _URL_SAFE = "[A-Za-z0-9]", "[A-Za-z0-9_-]"
_WITH_A_DIGIT = rf"(?={_URL_SAFE}{{0,60}}\d)"

# Where two overlap, the earlier one names the mask.
TOKENS = (
    _token("chips-token", "chips_at_", "[0-9a-f]{16,}"),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", "[A-Za-z0-9_]{16,}"),
    _token("gitlab-token", "glpat- glrt- gldt- glptt- glcbt-", "[A-Za-z0-9_.-]{16,}"),
    _token("anthropic-key", "sk-ant-", f"{_URL_SAFE}{{16,}}"),
    _token("openai-key", "sk-proj- sk-svcacct- sk-admin-", f"{_URL_SAFE}{{16,}}"),
    _token("api-key", "sk- xai- pplx-", f"(?:[a-z0-9]{{2,4}}-){{0,2}}{_ALNUM}{{20}}{_URL_SAFE}*"),
    _token("api-key", "gsk_ r8_ hf_ lin_api_ ntn_ sbp_ napi_", f"{_ALNUM}{{30,}}"),
    _token("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", f"{_ALNUM}{{16,}}"),
    _token("aws-key", "AKIA ASIA", f"[A-Z0-9]{{16}}(?!{_ALNUM})"),
    _token("google-key", "AIza GOCSPX- ya29.", f"{_URL_SAFE}{{24}}[A-Za-z0-9_.-]*"),
    _token("slack-token", "xox xapp", rf"[a-z]?(?:\.xox[a-z])?-{_WITH_A_DIGIT}{_URL_SAFE}{{10,}}"),
    _token("npm-token", "npm_", f"{_ALNUM}{{30,}}"),
    _token("pypi-token", "pypi-Ag", f"{_URL_SAFE}{{30,}}"),
    _token("docker-token", "dckr_pat_ dckr_oat_", f"{_URL_SAFE}{{20,}}"),
    _token("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", "[0-9a-f]{40,}"),
    _token("shopify-token", "shpat_ shpss_ shpca_ shppa_", "[0-9a-fA-F]{32,}"),
    _token("sendgrid-key", "SG.", rf"{_URL_SAFE}{{16,40}}\.{_URL_SAFE}{{30,}}"),
    _token("vault-token", "hvs. hvb.", f"{_URL_SAFE}{{24,}}"),
    _token("tailscale-key", "tskey-", f"{_WITH_A_DIGIT}{_URL_SAFE}{{20,}}"),
    _token("grafana-token", "glsa_ glc_", "[A-Za-z0-9_+/=]{32,}"),
    _token("sentry-token", "sntrys_ sntryu_", "[A-Za-z0-9_+/=]{32,}"),
    _token("databricks-token", "dapi", "[0-9a-f]{32}"),
    _token("atlassian-token", "ATATT3", "[A-Za-z0-9_=-]{50,}"),
    _token("private-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    _token("jwt", "eyJ", rf"{_URL_SAFE}{{8,500}}+\.eyJ{_URL_SAFE}{{4,}}+\.{_URL_SAFE}*"),
    Shape("webhook", ("hooks.slack",), r"hooks\.slack\.com/\w+/([A-Za-z0-9/]{20,})"),
    Shape("webhook", ("/webhooks/",), rf"discord(?:app)?\.com/api/webhooks/\d+/({_URL_SAFE}+)"),
    Shape("telegram-token", (":aa",), rf":(?<=\d{{8}}:)(AA{_URL_SAFE}{{30,}})"),
    Shape("pairing-code", ("#code=",), r"#code=((?:[0-9A-Z]{4}-){2}[0-9A-Z]{4})"),
)

# One shell word, or what is inside its quotes.
_WORD = r"""(?:'([^'"\n]{1,500})'|"([^'"\n]{1,500})"|([^\s'"`;&|<>()]+))"""
_SAME_COMMAND = r"(?:[ \t]++(?:\\\n[ \t]*+)?[^\s;&|]{1,500}+){0,20}?[ \t]++(?:\\\n[ \t]*+)?"
_READS_STDIN = r"[^\n;&|]{0,200}--(?:password-stdin|with-token)"


def _option(programs: str, option: str) -> Shape:
    names = programs.split()
    return Shape("password", tuple(names), f"(?:{'|'.join(names)})\\w{{0,8}}{option}{_WORD}")


POSITIONS = (
    Shape("password", ("://",), r"""://[^\s/?#\\:'"`<>]{0,200}+:([^\s/?#\\'"`<>]{1,500})@"""),
    Shape("token", ("://",), rf"://({_WITH_A_DIGIT}{_URL_SAFE}{{20,500}}+)@"),
    Shape("token", ("bearer",), r"[Bb]earer +((?=[\w.~+/-]{0,60}\d)[A-Za-z0-9_.~+/-]{12,}=*)"),
    Shape("password", ("identified",), rf"(?i:identified (?:with \w+ )?by) +(?=['\"]){_WORD}"),
    Shape("password", ("pass:",), rf"-pass(?:in|out|word)? +pass:{_WORD}"),
    _option("mysql mariadb", f"{_SAME_COMMAND}-p"),
    _option("sshpass", " +-p *"),
    _option("login mongo", f"{_SAME_COMMAND}-p +"),
    _option("sqlcmd unzip", f"{_SAME_COMMAND}-P +"),
    _option("redis-cli", f"{_SAME_COMMAND}-a +"),
    _option("ldap", f"{_SAME_COMMAND}-w +"),
    _option("htpasswd", r" +-[a-zA-Z]{0,5}b[a-zA-Z]{0,5} +\S{1,200} +\S{1,200} +"),
    _option(
        "curl", rf"""{_SAME_COMMAND}(?:-[a-zA-Z]{{0,5}}u *|--user[ =])['"]?[^\s:'"]{{0,200}}:"""
    ),
    Shape("secret", ("secret set",), rf"secret set{_SAME_COMMAND}(?:-b|--body)[ =]{_WORD}"),
    Shape("secret", ("secret-string",), rf"--secret-string[ =]{_WORD}"),
    Shape(
        "password",
        ("-stdin", "--with-token", "sudo -s"),
        rf"echo +(?:-n +)?{_WORD} *\| *(?:sudo -S|{_READS_STDIN})",
    ),
)

_KEY_BEGINS = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
# Between a key's lines: line ends, as they are or escaped, quotes, and a diff's signs.
_SIGN = r"(?<=\s)[-+>#](?![A-Za-z0-9+/]{63}\s)"
_BETWEEN = rf"""(?:\\++[nr]?|[\s"',]|{_SIGN}|[A-Z][\w-]{{1,30}}: [\w ,.-]+)*+"""
_KEY_LINE = re.compile(
    rf"{_BETWEEN}([A-Za-z0-9+/=]{{40,}}+|[A-Za-z0-9+/=]++(?={_BETWEEN}(?:=|-+END)))"
)

HINTS = (*(hint for shape in TOKENS + POSITIONS for hint in shape.hints if hint != "://"), "@")
HINTS += ("private key",)

_compiled = cache(re.compile)


def _places(shapes: tuple[Shape, ...], text: str, lower: str) -> Iterator[tuple[int, int, str]]:
    for shape in shapes:
        if any(hint in lower for hint in shape.hints):
            for match in matches(_compiled(shape.pattern), text):
                yield *match.span(match.lastindex or 0), shape.kind


def by_shape(text: str, lower: str, is_command: bool) -> Iterator[Span]:
    yield from map(Span._make, _places(TOKENS, text, lower))
    end = 0
    for begin in _KEY_BEGINS.finditer(text) if "private key" in lower else ():
        end = max(end, begin.end())
        while line := _KEY_LINE.match(text, end):
            yield Span(*line.span(1), "private-key")
            end = line.end()
    for start, end, kind in _places(POSITIONS, text, lower):
        if could_be_secret(text[start:end]):
            yield from pieces(text, start, end, kind, is_command and text[start - 1] != "'")
