"""An error message as tokens to align, and as guards: the facts that must be equal."""

import re
import unicodedata
from collections.abc import Iterator

from memory_core.extraction.error_lines import ERRNO_NAME, EXCEPTION_NAME

# Stands for anything that changes between two occurrences: a number, an id, a host, a date.
VARIABLE = "#"
# Opens a token that may be a name or a variable, such as a file name.
LOOSE = "~"
MAX_TOKEN_LENGTH = 60
# A word with more digits than this is an id, and not a name like `boto3`.
MAX_NAME_DIGITS = 2

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_COUNTRY = "ar|au|br|ca|ch|cn|de|es|eu|fr|it|jp|kr|mx|nl|pt|ru|tw|uk|us"
_VARIABLES = re.compile(
    rf"""(?<![\w.+-])[\w.+-]++@(?:[\w-]+\.[\w.-]+|(?!latest|next|undefined)[a-zA-Z][\w-]*)
      | (?<!\S)[^\s|]++(?:\|[^\s|]++){{3,}}+
      | (?<![\w.-])(?:[a-z0-9-]{{1,63}}\.){{1,8}}
            (?:com|net|org|edu|gov|io|dev|cloud|local|internal|lan|svc|{_COUNTRY})(?!\.?\w)
      | (?<![\w./-])[a-z][a-z0-9.-]{{0,60}}:\d{{4,5}}\b|\blocalhost\b
      | (?<![\w:])(?:[0-9a-f]{{1,4}}:){{1,7}}:[0-9a-f:]{{0,30}}\d\b
      | (?<=\bfor\ )\w+(?=\ from\ \d+\.\d)|(?<=\bfor\ user\ )\w+
      | (?<=\b[Uu]ser\ )[a-z]\w*(?=\ (?:from|not\ found|does\ not\ exist)\b)
      | (?:(?<=\w:)|(?<=\w:\ ))(?:true|false|null)(?=[,;)]|$)
      | \b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ (?:\d\d?\ )?)?{_MONTH}\ +\d+
      | (?<=\d\d:\d\d\ )[A-Z]{{2,3}}T\b|\b(?:[0-9a-fA-F]{{2}}:){{3,}}[0-9a-fA-F]{{2}}\b
      | (?<![\w.])\d[\d.]*+\ ?(?:[KMGT]i?B|B|bytes?|ms|s|sec|seconds?|min|minutes?)\b
      | \((?:x\d+\ over\ \w+|repeated\ \d+\ times)\)
      | \((?:[^(),]{{0,200}}+,\ ){{3,50}}+[^()]{{0,200}}+\)
      | (?<![\w.-])[\w.-]++(?=\ \([0-9a-f]{{12,64}}\))
    """,
    re.VERBOSE,
)
# What one tool or version prints around an error and another leaves out.
_TRIMMINGS = re.compile(
    r"""^(?:(?:fatal|error|erro|panic|warning|(?:/[\w/]+/)?(?:ba|z)?sh|line\ \d+):\ +)+
      | \b(?:ModuleNotFound|Import)Error:\ (?=No\ module\ named)
      | \ at\ line\ \d+(?=:|$)|(?<=\.)\ preemption:\ \d+/\d+\ nodes\ .*
      | \.\ Did\ you\ (?:mean|forget).*|\.{3,}""",
    re.VERBOSE | re.IGNORECASE,
)
# How zsh and dash say what bash words as `name: command not found`.
_NO_COMMAND = re.compile(
    r"(?:\bzsh:(?:\d+:)? |^(?:\d+: )?)command not found: (\S+)|(?<=\bsh: )\d+: (\S+): not found"
)
_PACKAGE = re.compile(rf"(?<![\w.$\\])(?:\w{{1,60}}[.$\\]){{1,12}}(?={EXCEPTION_NAME}\b)")
_JSON_KEY = re.compile(r'"(\w{1,40})": ?')
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"""[^\s!"#&'()*,:;<=>?\[\]`{{|}}。、{_UNSPACED}]++"""
_PIECE = re.compile(
    rf"""(?<![a-zA-Z0-9])['"`](?P<quoted>[^\s'"`]{{1,300}})['"`](?![a-zA-Z0-9])
      | (?P<word>(?:[a-z]{{2,10}}:/(?=/)|[A-Z]:(?=\\))?{_WORD}(?:'t\b)?)
      | (?P<letter>[{_UNSPACED}])
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"""\b(?:http(?:/[\d.]+)?|status|(?:status|exit|error|return)?_?code|c[oó]digo|errno|winerror
            |error|erro|exit(?:ed)?(?:\ with)?|signal|returned|responded(?:\ with)?|retornou
            |sa[ií]da|sqlstate|hresult|status\ of)
        [\s:=(\["]{1,4}(-?\d{1,5}|0x[0-9a-f]{1,8}|\d\d[0-9a-z]{3})(?![\w/-]|[.:]\d)
      | \b([45]\d\d)\ \(?(?:bad|unauthorized|forbidden|not|internal|service|gateway|too|conflict
            |client|server|unprocessable)\b
      | \b(?:GET|POST|PUT|PATCH|DELETE)\ \S{1,300}\ (?:->\ )?([45]\d\d)\b
      | (?:Error:|curl:)\ \((\d{1,5})[,)]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAMED_CODE = re.compile(
    rf"\b(?:{EXCEPTION_NAME}|{ERRNO_NAME}|SIG[A-Z]{{3,4}}|(?:E|TS|CS|C|LNK|ORA-)\d{{3,5}})\b"
)
_PORT = re.compile(
    r"""(?: \d\.\d{1,3}\.\d{1,3}\]?: | (?:localhost|\]|::|\ ): | \b[Pp]orta?[\ =]
          | (?<![\w./\\-])(?:[a-z][a-z0-9-]{0,60}|[a-z0-9.-]{1,100}\.(?:com|net|org|io|local|svc
                |internal)):(?=\d{4}) )
        (\d{2,5})\b(?![.:]\d)""",
    re.VERBOSE,
)
# From here up, the system picks a port anew for each connection.
_FIRST_EPHEMERAL_PORT = 32768
_LISTENS = re.compile(r"(?i)\b(?:bind|listen|already|in use|em uso)\b")
# A package or an image, with its version: `vue@3.4.1`, `acme/api:v1.2`, `torch==2.1`.
_RELEASE = re.compile(
    r"""(?<![\w./@-])(?P<name>@?[a-zA-Z][\w./-]{0,200}+)
        (?: (?:@|==)"?[v^~<>=]{0,2}\d+\.[\dx*]+(?!\d*\.\d+\.\d)[\w.+-]*+(?!/)"?
          | :v?\d+\.\d+(?!\d*\.\d+\.\d)[\w.-]*+ | :latest\b )""",
    re.VERBOSE,
)
# One that is named by where it is published: `golang.org/x/net`, `quay.io/acme/api`.
_HOSTED = re.compile(r"(?<![\w./@-])(?:[a-z0-9-]{1,63}\.){1,4}(?:com|org|io|in|dev)/([\w./-]++)")
_MISSING_NAME = re.compile(
    r"""(?:module\ named|find\ (?:module|package)|command\ not\ found:)\ '?(\w[\w.-]*)
      | (?<![\w.-])([\w.-]++):\ (?:command\ )?not\ found(?!:)""",
    re.VERBOSE,
)
_TEMPORARY = re.compile(r"(?i)(?:^|/)(?:tmp|temp|var/folders)/")
_SOURCE_FILE = re.compile(r"\.(?:go|py|rs|java)$")
_SYSTEM_PATH = ("/etc/", "/var/", "/dev/", "/run/")
_SETTINGS_FILE = re.compile(r"\.(?:ya?ml|json|toml|ini|conf|cfg|env|pem|key|crt|sock|sh|so)$")
_FILE_TROUBLE = re.compile(r"(?i):? (?:no such file|permission denied|not found|does not exist)")
_HTTP_METHODS = frozenset("get post put patch".split())
_OWNED_NAME = re.compile(r"@?[a-z-]+/[a-z_-]+")  # A repository, an image or a package.
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_RANDOM = re.compile(r"^[0-9a-f]{8,}$|\d[a-zA-Z]+\d|(?:[A-Z][b-df-hj-np-tv-z]){4}")
# The kind of thing an id names, as in `worker-112`.
_STEM = re.compile(r"(?![a-fA-F]+[-_])[a-zA-Z]{3,}(?=[-_])")
_NEGATIONS = frozenset("not no never cannot without unable não nao nunca sem".split())
# The word after one of these is somebody's data, and not part of the error.
_BEFORE_DATA = frozenset("user username usuário usuario entry value string float tenant".split())
# In quotes, what follows is an account that a program signs in with.
_BEFORE_ACCOUNT = frozenset(["user"])
# The value of one of these keys is the error, and not a variable.
_TELLING_KEYS = frozenset(
    """error err erro reason cause code status state result msg message action op operation method
    service queue topic table column module key""".split()
)
# The word after one of these is a name, even with a digit in it.
_BEFORE_NAME = frozenset(
    "table tabela column coluna relation module módulo package pacote variable variável".split()
)


def read_message(message: str) -> tuple[list[str], set[str]]:
    """Return the tokens and the guards of a one-line error."""
    message = _NO_COMMAND.sub(r"\1\2: command not found", unicodedata.normalize("NFKC", message))
    message = _TRIMMINGS.sub(" ", message)
    message = _JSON_KEY.sub(r"\1=", _PACKAGE.sub("", message))
    guards = {*_codes(message), *_ports(message), *_packages(message)}
    message = _RELEASE.sub(r"\g<name>", message)
    tokens: list[str] = []
    message = _VARIABLES.sub("0", message)
    for piece in _PIECE.finditer(message):
        token, guarded = _read_piece(piece, tokens[-1] if tokens else "")
        token = token[:MAX_TOKEN_LENGTH]
        if guarded:
            guards.add(token)
        if token and (is_word(token) or tokens[-1:] != [token]):
            tokens.append(token)
    return tokens, guards


def is_word(token: str) -> bool:
    """Tell whether a token is part of the error's wording."""
    return token != VARIABLE and not token.startswith(LOOSE)


def _codes(message: str) -> Iterator[str]:
    yield from (name.casefold() for name in _NAMED_CODE.findall(message))
    for pattern in (_CODE, _MISSING_NAME):
        for found in pattern.finditer(message):
            yield "".join(found.groups("")).casefold().rstrip(".")


def _ports(message: str) -> Iterator[str]:
    listens = _LISTENS.search(message)
    return (port for port in _PORT.findall(message) if listens or int(port) < _FIRST_EPHEMERAL_PORT)


def _packages(message: str) -> Iterator[str]:
    for name in (*_RELEASE.findall(message), *_HOSTED.findall(message)):
        if not _SOURCE_FILE.search(name):
            yield "/".join(name.casefold().rstrip(".").split("/")[-2:])


def _read_piece(piece: re.Match[str], previous: str) -> tuple[str, bool]:
    """Return the token for a word or a quoted name, and whether it is a guard too."""
    quoted = piece["quoted"]
    word = quoted or piece[0].strip(".-+")
    if not quoted and not any(map(str.isalnum, word)):
        return "", False
    before = piece.string[max(piece.start() - 3, 0) : piece.start()]
    is_value = before.endswith(("=", "=(")) and not before.endswith("==")
    if is_value and previous not in _TELLING_KEYS:
        return VARIABLE, False
    if quoted and (previous in _BEFORE_DATA - _BEFORE_ACCOUNT or re.fullmatch(r"\d: ", before)):
        return VARIABLE, False
    if previous in _HTTP_METHODS and "/" in word:
        return _read_route(word), True
    if "/" in word or "\\" in word:
        is_subject = bool(quoted or _FILE_TROUBLE.match(piece.string, piece.end()))
        return _read_path(word.replace("\\", "/"), is_subject)
    if _is_id(word):
        stem = _STEM.match(word)
        return (LOOSE + stem[0].casefold() if stem else VARIABLE), False
    return (word.casefold(), True) if quoted else _read_word(word, previous)


def _is_id(word: str) -> bool:
    if sum(map(str.isdigit, word)) > MAX_NAME_DIGITS or word[0].isdigit():
        return True
    return bool(_RANDOM.search(word))


def _read_word(word: str, previous: str) -> tuple[str, bool]:
    folded = word.casefold()
    if folded in _NEGATIONS or folded.endswith("n't"):
        return "not", True
    if _CONSTANT.fullmatch(word) or previous in _BEFORE_NAME:
        return folded, True
    if previous in _BEFORE_DATA:
        return LOOSE + folded, False
    return re.sub(r"[-_.]?\d+", "", folded), False


def _read_route(url: str) -> str:
    steps = re.sub(r"^\w+://[^/]*", "", url).split("/")
    return "/" + "/".join(step.casefold() for step in steps if step and not _has_digit(step))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _read_path(path: str, is_subject: bool) -> tuple[str, bool]:
    """Keep what is the same on every machine: usually only the last name."""
    path = path.casefold().rstrip("/")
    path = re.sub(r"/v?\d+\.\d+\.\d+$", "", path) if is_subject else path
    name = re.sub(r"(?::\d+){1,2}$", "", path.rpartition("/")[2])
    if not name or _TEMPORARY.search(path) or sum(map(str.isdigit, name)) >= MAX_NAME_DIGITS:
        return VARIABLE, False
    if not is_subject and _OWNED_NAME.fullmatch(path):
        return path, False
    if not is_subject and not _SETTINGS_FILE.search(name):
        return (VARIABLE if name.isdigit() else LOOSE + name), False
    is_portable = path.startswith(_SYSTEM_PATH) or not re.match(r"[/~]|\w+:", path)
    return (re.sub(r"\d+", "0", path) if is_portable else name), True
