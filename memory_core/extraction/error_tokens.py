"""A line of output as words to align, with what changes between two occurrences masked."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum

from memory_core import lazy_re
from memory_core.extraction.error_lines import ERRNO_NAME, EXCEPTION_NAME

MAX_TOKEN_LENGTH = 60
# A word with more digits than this is an id, and not a name like `boto3`.
MAX_NAME_DIGITS = 2


class Kind(IntEnum):
    """How much it says that another word stands in this one's place."""

    VARIABLE = 0  # A number, an id, a host, a date.
    LOOSE = 1  # Either a name or a variable, such as a file name.
    WORD = 2
    NAME = 3
    CODE = 4  # A status, an errno, a port.


Token = tuple[str, Kind]
VARIABLE: Token = ("#", Kind.VARIABLE)
NEGATION = "not"

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_COUNTRY = "ar|au|br|ca|ch|cn|de|es|eu|fr|it|jp|kr|mx|nl|pt|ru|tw|uk|us"
_VARIABLES = lazy_re.compile(
    rf"""(?<![\w.+-])(?<!\w/)[\w.+-]++@(?:[\w-]+\.[\w.-]+|(?!latest|next|undefined)[a-zA-Z][\w-]*)
      | (?<!\S)[^\s|]++(?:\|[^\s|]++){{3,}}+
      | (?<![\w."-])(?:[a-z0-9-]{{1,63}}\.){{1,8}}
            (?:com|net|org|edu|gov|io|dev|cloud|local|internal|lan|svc|{_COUNTRY})(?!\.?\w)
      | (?<![\w./-])[a-z][a-z0-9.-]{{0,60}}:\d{{4,5}}\b|\blocalhost\b
      | (?<![\w:])(?:[0-9a-f]{{1,4}}:){{1,7}}:[0-9a-f:]{{0,30}}\d\b
      | (?<=\bfor\ )\w+(?=\ from\ \d+\.\d)|(?<=\bfor\ user\ )\w+
      | (?<=\b[Uu]ser\ )[a-z]\w*(?=\ (?:from|not\ found|does\ not\ exist)\b)
      | (?:(?<=\w:)|(?<=\w:\ ))(?:true|false|null)(?=[,;)]|$)
      | \b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ (?:\d\d?\ )?)?{_MONTH}\ +\d+
      | (?<=\d\d:\d\d\ )[A-Z]{{2,3}}T\b|\b(?:[0-9a-fA-F]{{2}}:){{3,}}[0-9a-fA-F]{{2}}\b
      | (?<![\w.])\d[\d.]*+\ ?(?:[KMGT]i?B|B|bytes?|ms|s|sec|seconds?|min|minutes?)\b
      | <(?:unknown|none|invalid)>|\((?:x\d+\ over\ \w+|repeated\ \d+\ times)\)
      | \((?:[^(),]{{0,200}}+,\ ){{3,50}}+[^()]{{0,200}}+\)
      | (?<![\w.-])[\w.-]++(?=\ \([0-9a-f]{{12,64}}\))
    """,
    re.VERBOSE,
)
# What one tool or version prints around an error and another leaves out.
_TRIMMINGS = lazy_re.compile(
    r"(?:(?<![\w/])(?:/[\w/]{1,40}/)?(?:ba|z)?sh|\bline \d+): +| at line \d+(?=:|$)|\.{3,}"
)
# How zsh and dash say what bash words as `name: command not found`.
_NO_COMMAND = lazy_re.compile(
    r"(?:\bzsh:(?:\d+:)? |^(?:\d+: )?)command not found: (\S+)|(?<=\bsh: )\d+: (\S+): not found"
)
_PACKAGE = lazy_re.compile(rf"(?<![\w.$\\])(?:\w{{1,60}}[.$\\]){{1,12}}(?={EXCEPTION_NAME}\b)")
_JSON_KEY = lazy_re.compile(r'(?:^|(?<=[{,])) ?"(\w{1,40})": ?')
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"""[^\s!"#&'()*,:;<=>?\[\]`{{|}}\x01\x02。、{_UNSPACED}]++"""
_PIECE = lazy_re.compile(
    rf"""\x01(?P<code>[^\x01]++)\x01 | \x02(?P<name>[^\x02]++)\x02
      | (?<![a-zA-Z0-9])['"`](?P<quoted>[^\s'"`\x01\x02]{{1,300}})['"`](?![a-zA-Z0-9])
      | (?P<word>(?:[a-z]{{2,10}}:/(?=/)|[A-Z]:(?=[\\/]))?{_WORD}(?:'t\b)?)
      | (?P<letter>[{_UNSPACED}])
    """,
    re.VERBOSE,
)
_CODE = lazy_re.compile(
    r"""\b(?:http(?:/[\d.]+)?|status|(?:status|exit|error|return)?_?code|c[oó]digo|errno|winerror
            |error|erro(?!\[)|exit(?:ed)?(?:\ with)?|signal|returned|responded(?:\ with)?|retornou
            |sa[ií]da|sqlstate|hresult|status\ of)
        [\s:=(\["]{1,4}(-?\d{1,5}|0x[0-9a-f]{1,8}|\d\d[0-9a-z]{3})(?![\w/-]|[.:]\d)
      | \b([45]\d\d)\ \(?(?:bad|unauthorized|forbidden|not|internal|service|gateway|too|conflict
            |client|server|unprocessable)\b
      | \b(?:GET|POST|PUT|PATCH|DELETE)\ \S{1,300}\ (?:->\ )?([45]\d\d)\b
      | (?:Error:|curl:)\ \((\d{1,5})[,)]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAMED_CODE = lazy_re.compile(rf"{ERRNO_NAME}|SIG[A-Z]{{3,4}}|(?![IW]\d)[A-Z]{{1,4}}-?\d{{3,5}}")
# A major version of two digits says enough without the minor one.
_VERSION = lazy_re.compile(
    r"""(?ix)\b(?:version|release):?\ (?:
        v?(?:(\d{2,3})(?:\.\d+)?|(\d(?:\.\d+)?))(?![\w-]|\.\d)
        | ['"]v?(\d{2,3}|\d\.\d+)[\d.]*['"] )"""
)
_PORT = lazy_re.compile(
    r"""(?: \d\.\d{1,3}\.\d{1,3}\]?: | (?:localhost|\]|::|\ ): | \b[Pp]orta?[\ =]
          | (?<![\w./\\-])(?:[a-z][a-z0-9-]{0,60}|[a-z0-9.-]{1,100}\.(?:com|net|org|io|local|svc
                |internal)):(?=\d{4}) )
        (\d{2,5})\b(?![.:]\d)""",
    re.VERBOSE,
)
# From here up, the system picks a port anew for each connection.
_FIRST_EPHEMERAL_PORT = 32768
_LISTENS = lazy_re.compile(r"(?i)\b(?:bind|listen|already|in use|em uso)\b")
# A package or an image, with its version: `vue@3.4.1`, `acme/api:v1.2`, `torch==2.1`.
_RELEASE = lazy_re.compile(
    r"""(?<![\w./@-])(?P<name>@?[a-zA-Z][\w./-]{0,200}+)
        (?: (?:@|==)"?[v^~<>=]{0,2}\d+\.[\dx*]+(?!\d*\.\d+\.\d)[\w.+-]*+(?!/)"?
          | :v?\d+\.\d+(?!\d*\.\d+\.\d)[\w.-]*+ | (?::latest|@v\d++)(?![\w./]) )""",
    re.VERBOSE,
)
# One that is named by where it is published: `golang.org/x/net`, `quay.io/acme/api`.
_HOSTED = lazy_re.compile(
    r"(?<![\w./@-])(?:https?://)?(?:[a-z0-9-]{1,63}\.){1,4}(?:com|org|io|in|dev)/([\w./@-]++)"
)
_MISSING_NAME = lazy_re.compile(
    r"""(?:module\ named|find\ (?:module|package))\ (\w[\w.-]*+)
      | (?<![\w./-])([\w.-]++)(?=:\ (?:command\ )?not\ found(?!:))""",
    re.VERBOSE,
)
_IDENTIFIER = lazy_re.compile(r"[^\W\d][\w-]*[._-][^\W\d]|[a-z][A-Z]")
# One version of a tool quotes a URL, and another doesn't. Its query is a variable.
_URL = lazy_re.compile(r"""["']?(https?://[^\s"'?]++)(?:\?[^\s"':]*+)?["']?""")
# They come and go between versions and wrappers.
_FILLERS = frozenset("a an the is are was were be been has have error err erro fatal".split())
_TEMPORARY = lazy_re.compile(r"(?i)(?:^|/)(?:tmp|temp|var/folders)/")
_SYSTEM_PACKAGE = lazy_re.compile(r"(/lib/(?:node_modules|python[\d.]{1,6}/\w{4}-packages))/[^.]+$")
_DEPENDENCY = lazy_re.compile(r".*(?:node_modules|-packages)/((?:@[^/]+/)?[^/]+/)")
_SOURCE_FILE = lazy_re.compile(r"\.(?:go|py|rs|java)$")
_SYSTEM_PATH = ("/etc/", "/var/", "/dev/", "/run/")
_SETTINGS_FILE = lazy_re.compile(
    r"\.(?:ya?ml|json|toml|ini|conf|cfg|hcl|env|pem|key|crt|sock|sh|so)$"
)
_FILE_TROUBLE = lazy_re.compile(
    r"(?i):? (?:no such file|permission denied|not found|does not exist)"
)
_HTTP_METHODS = frozenset("get post put patch".split())
# A repository, an image, a package or a platform.
_OWNED_NAME = lazy_re.compile(r"@?[a-z-]+/[a-z_-]+\d{0,2}(?:/v\d)?")
_OPTION = lazy_re.compile(r"-[a-z]{2}[a-z\d]*")
_SHORT_NAME = lazy_re.compile(r"[a-zA-Z]\w{0,3}[g-z]")
_CONSTANT = lazy_re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_RANDOM = lazy_re.compile(
    r"^[0-9a-f]{8,}$|-[b-df-hj-np-tv-z\d]{5}$|\d[a-zA-Z]+\d|(?:[A-Z][b-df-hj-np-tv-z]){4}"
)
# A part of an id that is a word, and not random letters.
_STEM = lazy_re.compile(
    r"""(?![a-fA-F]+\d*$)
        (?:(?=.*[aeiouy])[a-z]{2,}+(?:\d[a-z]{2,3})?|[A-Z]{3,}+|(?:[A-Z][a-z]{2,}+)++)\d?""",
    re.VERBOSE,
)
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


def read_tokens(line: str) -> Iterator[tuple[Token, str]]:
    """Yield each token of a line that `plain` has cleaned, with the marks that stand before it."""
    line = _marked(line)
    previous, end = "", 0
    for piece in _PIECE.finditer(line):
        text, kind = _read_piece(piece, previous)
        if text and text not in _FILLERS:
            yield (text[:MAX_TOKEN_LENGTH], kind), line[end : piece.start()]
            end = piece.start() + len(piece[0].rstrip("."))
        previous = text or previous


def _marked(line: str) -> str:
    """Mask the variables, and enclose codes and packages in two control characters."""
    line = _NO_COMMAND.sub(r"\1\2: command not found", unicodedata.normalize("NFKC", line))
    line = _JSON_KEY.sub(r" \1=", _PACKAGE.sub("", _TRIMMINGS.sub(" ", line)))
    listens = bool(_LISTENS.search(line))
    line = _PORT.sub(
        lambda port: _code(port) if listens or int(port[1]) < _FIRST_EPHEMERAL_PORT else port[0],
        line,
    )
    line = _VERSION.sub(_code, _CODE.sub(_code, _URL.sub(r"\1", line)))
    line = _HOSTED.sub(_package, _RELEASE.sub(_package, _MISSING_NAME.sub(_name, line)))
    return _VARIABLES.sub("0", line)


def _code(found: re.Match[str], mark: str = "\x01") -> str:
    start, end = (at - found.start() for at in found.span(found.lastindex or 0))
    return f"{found[0][:start]}{mark}{found[0][start:end]}{mark}{found[0][end:]}"


def _name(found: re.Match[str]) -> str:
    return _code(found, "\x02")


def _package(found: re.Match[str]) -> str:
    if _SOURCE_FILE.search(found[1]):
        return found[0]
    steps = [step for step in found[1].rstrip("./").split("/")[-2:] if not _is_id(step or "0")]
    return f"\x02{'/'.join(steps)}\x02" if steps else "0"


def _read_piece(piece: re.Match[str], previous: str) -> Token:
    if marked := piece["code"] or piece["name"]:
        return marked.casefold().rstrip("."), Kind.CODE if piece["code"] else Kind.NAME
    quoted = piece["quoted"]
    word = quoted or piece[0].strip(".-+")
    if not quoted and not any(map(str.isalnum, word)):
        return "", Kind.VARIABLE
    if _NAMED_CODE.fullmatch(word):
        return word.casefold(), Kind.CODE
    before = piece.string[max(piece.start() - 3, 0) : piece.start()]
    is_value = before.endswith(("=", "=(")) and not before.endswith("==")
    if is_value and previous not in _TELLING_KEYS:
        return VARIABLE
    is_input = re.fullmatch(r"\d: ", before) and piece.end() == len(piece.string)
    if quoted and (is_input or previous in _BEFORE_DATA - _BEFORE_ACCOUNT):
        return VARIABLE
    if previous in _HTTP_METHODS and word.startswith("/"):
        return _read_route(word), Kind.NAME
    if "/" in word or "\\" in word:
        is_subject = bool(quoted or _FILE_TROUBLE.match(piece.string, piece.end()))
        return _read_path(word.replace("\\", "/"), is_subject)
    # An option is never made up, and a generated name is longer than `s390x`.
    is_chosen = _OPTION.fullmatch(piece[0]) or (quoted and _SHORT_NAME.fullmatch(quoted))
    if is_chosen and _is_id(word):
        return word.casefold(), Kind.NAME
    if _is_id(word):
        return _read_id(word, bool(quoted))
    if quoted:
        return re.sub(r"[_-]\d+(?![^\W_])", "", word.casefold()), Kind.NAME
    return _read_word(word, previous)


def _is_id(word: str) -> bool:
    if sum(map(str.isdigit, word)) > MAX_NAME_DIGITS or word[0].isdigit():
        return True
    return bool(_RANDOM.search(word))


def _read_id(word: str, is_quoted: bool) -> Token:
    """Keep its parts that are words, as `worker` of `worker-112`."""
    parts = [part for part in re.split(r"[\W_]+", word) if _STEM.fullmatch(part)]
    if not parts or "+" in word:
        return VARIABLE
    is_name = is_quoted or ("." in word and bool(_IDENTIFIER.search(parts[-1])))
    return "-".join(parts).casefold(), Kind.NAME if is_name else Kind.LOOSE


def _read_word(word: str, previous: str) -> Token:
    folded = word.casefold()
    if folded in _NEGATIONS or folded.endswith("n't"):
        return NEGATION, Kind.WORD
    if _CONSTANT.fullmatch(word) or (previous in _BEFORE_NAME and _has_digit(word)):
        return folded, Kind.NAME
    if previous in _BEFORE_DATA:
        return folded, Kind.LOOSE
    kind = Kind.NAME if _IDENTIFIER.search(word) else Kind.WORD
    return re.sub(r"[-_.]?\d+", "", folded), kind


def _read_route(url: str) -> str:
    return "/".join(step.casefold() for step in url.split("/") if not _has_digit(step))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _read_path(path: str, is_subject: bool) -> Token:
    """Keep what is the same on every machine: usually only the last name."""
    # The right to write there belongs to the folder, whichever package was being installed.
    path = _SYSTEM_PACKAGE.sub(r"\1", path.casefold().rstrip("/"))
    path = re.sub(r"/v?\d+\.\d+\.\d+$", "", path) if is_subject else path
    name = path.rpartition("/")[2]
    if _OWNED_NAME.fullmatch(path):
        return path, Kind.NAME
    if not name or name.isdigit() or sum(map(str.isdigit, name)) >= MAX_NAME_DIGITS:
        return VARIABLE
    if temporary := _TEMPORARY.search(path):
        # The first name in such a folder is made up anew each time.
        is_own = is_subject and "/" in path[temporary.end() :]
        return (name, Kind.NAME) if is_own else VARIABLE
    if dependency := _DEPENDENCY.match(path):
        return dependency[1] + name * is_subject, Kind.NAME
    if path.endswith("/lib/node_modules"):
        return "lib/node_modules", Kind.NAME
    if not is_subject and not _SETTINGS_FILE.search(name):
        return name, Kind.LOOSE
    if path.startswith(_SYSTEM_PATH) or not re.match(r"[/~]|\w+:", path):
        name = "/".join(step for step in path.split("/") if step and not _is_id(step))
    return re.sub(r"\d+", "0", name)[-MAX_TOKEN_LENGTH:] or "/", Kind.NAME
