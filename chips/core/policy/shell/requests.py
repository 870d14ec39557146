"""Programs that send an HTTP request: its method, and where it goes."""

import re
from collections.abc import Sequence

from chips.core.policy.addresses import READING_METHODS, looks_at_this_machine, request_to
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.options import Arguments, options_of
from chips.core.policy.shell.reads import note_filters
from chips.core.policy.tables import clients
from chips.core.policy.words import SPLIT, UNKNOWN, is_literal

_CURL_BODY = clients.CURL_BODY_OPTIONS.split()
_FORGES = {"gh": "api.github.com", "glab": "gitlab.com"}
_FIELDS = ("-f", "-F", "--field", "--raw-field")
_MUTATION = re.compile(r"\b(\w++)\s*+\(\s*+input\b")
_FORCES = re.compile(r'\bforce(?:=|":\s*)true\b')
_OVERRIDES = re.compile(r"method|^host:|^@", re.IGNORECASE)


def examine_request(name: str, words: Sequence[str], findings: Findings, at: int) -> bool:
    """False when the program is none of them."""
    if name == "curl":
        _examine_curl(words, findings)
    elif name == "wget":
        _examine_wget(words, findings)
    elif name in ("http", "https", "xh"):
        _examine_httpie(words, findings)
    elif name in _FORGES and words and words[0] == "api":
        _examine_forge(_FORGES[name], words[1:], findings)
    else:
        return False
    findings.requests = findings.requests or ()
    for index, word in enumerate(words, at + 1):
        if _FORCES.search(word):
            findings.risk("destructive", "is forced", index)
        if word.upper() in ("DELETE", "-XDELETE", "--REQUEST=DELETE", "--METHOD=DELETE"):
            findings.risk("destructive", "deletes something on a server", index)
    if findings.requests and all(map(looks_at_this_machine, findings.requests)):
        findings.is_routine = True
    if findings.is_routine:
        findings.excused = ("external",)
    return True


def _note(method: str, urls: Sequence[str], found: Arguments, findings: Findings) -> None:
    requests = [request_to(method, url) for url in urls]
    is_overridden = any(map(_OVERRIDES.search, found.values("-H", "--header")))
    if found.all_known and method.isalpha() and None not in requests and not is_overridden:
        findings.requests = tuple(filter(None, requests))


def _examine_curl(words: Sequence[str], findings: Findings) -> None:
    # A lone dash is curl's own output, and the splitter would take it for a stray option.
    found = options_of(clients.CURL_OPTIONS).split(
        ["/dev/stdout" if w == "-" else w for w in words]
    )
    implied = "POST" if found.has(*_CURL_BODY) and not found.has("-G", "--get") else "GET"
    implied = "PUT" if found.has("-T", "--upload-file") else implied
    method = [implied, *found.values("-X", "--request")][-1]
    urls = [*found.operands, *found.values("--url")]
    _note(method, urls, found, findings)
    findings.written += found.values("-o", "--output", "-D", "--dump-header")
    if found.has("-O", "--remote-name"):
        findings.written += [url.rpartition("/")[2] for url in urls]
    if any("%output{" in value for value in found.values("-w", "--write-out")):
        findings.written.append(UNKNOWN)
    findings.handled += words


def _examine_wget(words: Sequence[str], findings: Findings) -> None:
    found = options_of(clients.WGET_OPTIONS).split(
        ["/dev/stdout" if w == "-" else w for w in words]
    )
    method = ["POST" if found.has("--post-data") else "GET", *found.values("--method")][-1]
    _note(method, found.operands, found, findings)
    saved = found.values("-O", "--output-document")
    findings.written += saved or [url.rpartition("/")[2] for url in found.operands]
    findings.handled += words


def _examine_httpie(words: Sequence[str], findings: Findings) -> None:
    found = options_of(clients.HTTPIE_OPTIONS).split(words)
    operands = found.operands
    has_method = len(operands) > 1 and operands[0].isalpha()
    url, *items = operands[has_method:] or [""]
    has_body = findings.has_unseen_input or findings.input_text or any("==" not in i for i in items)
    method = operands[0] if has_method else "POST" if has_body else "GET"
    _note(method, ["localhost" + url if url.startswith(":") else url], found, findings)
    findings.handled += words


def _examine_forge(host: str, words: Sequence[str], findings: Findings) -> None:
    # An unquoted variable in the path could split into options. It does so only by design, so
    # level 2 trusts it unless the command's own assignments say otherwise.
    splits = any(SPLIT in word for word in words)
    if any(len(findings.spellings(word)) > 1 and _has_option(word, findings) for word in words):
        findings.handled += words
        return
    found = options_of(clients.FORGE_API_OPTIONS).split([w.replace(SPLIT, "") for w in words])
    fields = found.values(*_FIELDS)
    findings.handled += [field for field in fields if "=@" in field] + found.values("--input")
    note_filters(found.values("-q", "--jq"), findings)
    if len(found.operands) != 1 or "://" in found.operands[0]:
        return
    implied = "POST" if fields or found.has("--input") else "GET"
    method = [implied, *found.values("-X", "--method")][-1]
    paths = [re.sub(r"\{(\w+)\}", r":\1", found.operands[0].lstrip("/"))]
    if paths == ["graphql"]:
        method, paths = _graphql(fields, found)
    _note(method, [f"{host}/{path}" for path in paths], found, findings)
    only_looks = method.upper() in READING_METHODS and not findings.handled
    findings.is_routine = only_looks and bool(findings.requests)
    findings.is_read = findings.is_routine and not splits


def _has_option(word: str, findings: Findings) -> bool:
    return not word.startswith("-") and any(each[:1] == "-" for each in findings.spellings(word))


def _graphql(fields: list[str], found: Arguments) -> tuple[str, list[str]]:
    """Every operation goes to one address, so a mutation's name stands in for its path."""
    queries = [field[6:] for field in fields if field.startswith("query=")]
    text = " ".join(queries)
    if found.has("--input") or not queries or text.startswith(("@", UNKNOWN)):
        return "POST", []
    if "mutation" not in text:
        return "GET" if is_literal(text) or text.lstrip()[:1] in "q{" else "POST", ["graphql"]
    return "POST", [f"graphql/{name}" for name in _MUTATION.findall(text)]
