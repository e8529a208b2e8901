"""Masks secrets before text is stored, logged or sent to a model.

Masking can't be undone, so a value goes only when its format gives it away, or when it is named
as a secret and also looks like one. The editor hook imports this: standard library only.
Every pattern starts at a word's edge or a literal, and bounds its scan, to keep the time linear.
"""

import re
from collections.abc import Iterator

MASK = "[redacted]"

_Span = tuple[int, int]

# A mask shortens the text, which can bring a value within reach of the word that names it.
_MAX_PASSES = 8


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self._pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self._pattern, self._flags), name))
        return found


def _compile(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """On first use: compiling them all takes a hook as long as starting Python does."""
    return _Deferred(pattern, flags)  # type: ignore[return-value]


_SHORTEST_FORMAT = 15
_FORMATS = _compile(
    r"""(?:(?<![A-Za-z0-9_-])|(?<=\\n))(?:
        sk-(?=[\w-]{0,80}[\dA-Z])(?=[\w-]{0,80}[A-Za-z0-9]{16})[\w-]{20,}  # OpenAI, Anthropic
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{24,}    # Stripe
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{30,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,}
      | xox[abcdeoprs](?:\.xox[bp])?-\d[A-Za-z0-9-]{9,} | xapp-\d-[A-Za-z0-9-]{10,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | AIza[\w-]{30,} | GOCSPX-[\w-]{20,} | ya29\.[\w.-]{30,}[\w-]        # Google
      | (?:rlb|npm|hf|gsk|lin_api|ntn|sbp|shpat|dop_v1)_[A-Za-z0-9]{30,}
      | pypi-AgE[\w-]{30,} | dckr_pat_[\w-]{20,} | hvs\.[\w-]{24,} | ATATT3[\w=-]{30,}
      | SG\.[\w-]{20,24}\.[\w-]{40,} | APP_USR-\d{10,20}-[\w-]{30,} | AGE-SECRET-KEY-1\w{50,}
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}                               # JWT
      | [MNO][A-Za-z0-9]{22,27}\.[\w-]{6}\.(?=[\w-]{0,40}\d)[\w-]{27,}     # Discord bot
      | (?:bot)?\d{8,10}:AA[\w-]{32,}                                      # Telegram bot
    )""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = _compile(
    r"""-----BEGIN[ A-Z0-9]{1,20}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?: (?:(?!-----).){16,20000}+ -----END[ A-Z0-9]{1,20}PRIVATE\ KEY(?:\ BLOCK)?-----
      | (?:(?:\s|\\[rn]){1,20}+ (?:[A-Za-z0-9+/=]{20,}|(?:Proc-Type|DEK-Info):\ \S+))++ )""",
    re.VERBOSE | re.DOTALL,
)

_ARGUMENT = r"""(?P<value>'[^'\n]{1,200}'|"[^"\n]{1,200}"|[^\s'"`-][^\s'"`]{0,200})"""
_SAME_COMMAND = r"(?:[^\n|;&`]|(?<=\\)\n){0,200}?"
# Places where nothing but a credential, or a placeholder for one, can stand.
# Each is looked for only in a text that has one of its cues.
_SLOTS = {
    "://": _compile(
        r"://[^\s:/?#|<>\"'\[]{0,100}:(?!\d{1,5}[/?#|>,)])"
        r"(?P<value>[^\s@|\"'`]{1,200}(?:@(?:\w{1,20}/)?[^\s@/?|,\"'`]{1,60}){0,3})"
        r"@(?=[\w\[$<{/])"
    ),
    "@tcp( @unix(": _compile(r"(?<![\w.-])[\w.-]{1,60}:(?P<value>[^\s:]{1,200})@(?:tcp|unix)\("),
    "hooks.slack": _compile(
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w{1,20}/){2,3}(?P<value>\w{16,})"
    ),
    "/webhooks/": _compile(
        r"discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks/\d{1,25}/(?P<value>[\w-]{30,})"
    ),
    "sig= signature=": _compile(
        r"(?i:[?&;](?:sig|x-(?:amz|goog)-signature)=)(?P<value>[\w%+/=-]{20,})"
    ),
    "authorization": _compile(
        r"(?i:authorization[\"']?\s?[:=]\s?[\"']?(?:basic|token|bot)\ )"
        r"(?=[\w+/.-]{1,60}[\dA-Z=])(?P<value>[\w+/.=-]{8,})"
    ),
    "bearer": _compile(r"\b[Bb]earer\ (?=[\w.~+/-]{0,60}\d)(?P<value>[\w.~+/-]{11,}[\w=]=?)"),
    "id=": _compile(
        r"(?i:\b(?:session_?id|jsessionid|phpsessid|connect\.sid)=)"
        r"(?![\da-f]{8}-)(?=[\w%.-]{0,60}\d)(?P<value>[\w%.-]{24,});"
    ),
    "mysql mariadb": _compile(
        rf"\b(?:mysql|mariadb)(?:-?dump|admin)?\b{_SAME_COMMAND}\ -p(?!\d+:\d){_ARGUMENT}"
    ),
    "sshpass": _compile(rf"\bsshpass\ -p\ ?{_ARGUMENT}"),
    "login mongo": _compile(
        rf"\b(?:(?:docker|podman|az|oc|registry)\ login|mongo(?:sh|dump|restore))\b"
        rf"{_SAME_COMMAND}\ -p\ (?!\d+:\d){_ARGUMENT}"
    ),
    "redis-cli": _compile(rf"\bredis-cli\b{_SAME_COMMAND}\ -a\ {_ARGUMENT}"),
    "curl": _compile(
        rf"\bcurl\b{_SAME_COMMAND}\ (?:-u\ ?|--user[\ =])[\"']?[^\s:\"']{{0,100}}:{_ARGUMENT}"
    ),
    "identified password": _compile(
        r"(?i:\bidentified\ (?:with\ \w{1,40}\ )?by\ |\b(?:with|encrypted|login)\ password\ )"
        r"(?P<value>'[^'\n]{1,200}'|\"[^\"\n]{1,200}\")"
    ),
    "</": _compile(r"(?i:<(password|senha|secret|api_?key)>)(?P<value>[^<\s]{1,200})</"),
}

_NAME = _compile(
    r"""(?: (?P<password>pass(?:word|wd|phrase)?|pwd|senha)
          | secret|segredo|token|credencial|key(?:_base)?|chave )(?![^\W_]|[_-]\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME_START = _compile(r"[\w.-]*\Z")
_SECRET_KEY = _compile(
    r"api|secret|access|acesso|priv|crypt|cripto|signing|master|account|auth|licen[sc]e", re.I
)
_PUBLIC_NAME = _compile(
    r"page|next|continuation|cursor|sync|publi|idempot|cache|primary|foreign|partition|sort"
    r"|routing|object|s3_key|gpg|old(?=pwd)|^(?:by|com|sur|tres|over|under)(?=pass)|^(?:mon|hot)",
    re.IGNORECASE,
)
_TEST_RESULT = _compile(r"PASS: [Tt]est")
_VALUE = r"""(?:(?P<quote>\\?["'`]|[“‘])(?P<quoted>[^\n]{1,500}?)(?:(?P=quote)|[”’])(?!\w)
              | (?P<bare>[^\s"'`]{1,200}))"""
_ASSIGNED = _compile(
    rf"""(?:\\?["'`]\]?|\*{{1,2}})? (?::\ ?(?:str|string|String)(?=\ ?=))?
    (?P<sign>[ \t]{{0,20}}(?::=|=>|=(?!=)|:(?!:))(?:\*{{1,2}}(?=\ ))?[ \t]{{0,20}}) {_VALUE}""",
    re.VERBOSE,
)
_FLAG_VALUE = _compile(rf"\ (?!-){_VALUE}", re.VERBOSE)
_TOLD = _compile(
    rf"""(?P<between>(?:\ [\w@./'-]{{1,40}}){{0,6}}?)
    (?:\ (?:é|eh|era|será|ficou|virou|continua|is|was|para|pra|to|as|->)|\ ?[:=])
    (?:\ (?:now|agora|still|just|sendo|essa|esta|this))?:?\s{{1,3}}{_VALUE}""",
    re.VERBOSE | re.IGNORECASE,
)
_BESIDE = _compile(rf"(?:\ (?:e|nova|padrão|temporária))?\ {_VALUE}", re.VERBOSE)
_NEXT_FIELD = _compile(r"[&;,][\w. -]{1,40}=|\\n|</|\|")
_REST_OF_VALUE = _compile(r"[^\s\"'`&;,]*")
_LINE_END = _compile(r"[ \t]{0,20}(?:\r?\n|\Z|`)")

_PLACEHOLDER = _compile(
    r"""\$[{(].* | \$[A-Z_][A-Z_\d]* | \$[a-z_]+ | \$\d | %\w+% | %\(?\w*\)?s | [<{\[(].* | \#\{.*
      | [*x•.…_#?-]+ | (?:your|my|seu|sua|minha)[_-][a-z_-]+ | .*(?:\.\.\.|…|\*\*\*|\[redacted).*
      | none|null|nil|true|false|undefined|yes|no""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE = _compile(
    r"""[A-Za-z_][\w.:?>-]*(?:[(\[].*|<[A-Z].*)          # a call, an index, a generic type
      | [A-Za-z_]{2,}\d?(?:(?:\??\.|->|::)[A-Za-z_]+\d?)+  # an attribute, a host, a file
      | [A-Z]+\d?(?:_[A-Z]+\d?)+                         # a variable
      | (?:~|\.{1,2})?(?:/[\w.@-]{1,24})+/? | [A-Z]:\\.* | [a-z]+://.* | arn:.*""",
    re.VERBOSE,
)
# What people say about a secret, in words that also mix letters and digits.
_JARGON = _compile(
    r"""(?:sha|md|aes|rsa|[hre]s|ed|base|utf|argon|pbkdf|oauth|auth|wpa|x|v|u?int|ipv|tls|ec|log)
        -?\d[\d.]*(?:[a-z]{1,3}|-[\w-]+)?
      | \d+(?:[.,-]\d+)?\+?-?(?:[smhdxk]|ms|min|hrs?|bits?|bytes?|chars?|digits?|characters?|days?)
      | 1password | [2m]fa | k8s | (?-i:[A-Z]{2,10})-\d{1,6} | \#\d+ | \d+(?:[./:-]\d+)+
      | [\w.+-]+@[\w-]+\.[a-z.]{2,} | [@\#][a-z][a-z._-]* | [\w-]+\.(?:pem|key|txt|json|ya?ml|env)
      | [\w.-]+(?:/[\w.-]+)+\.[a-z]{1,4} | \w*(?:sha\d+|md5)\w*""",
    re.VERBOSE | re.IGNORECASE,
)
_ORDINARY = _compile(
    r"""(?:str|string|text|varchar|bytes|int|any|bool|boolean|optional|secretstr|ok|sim|não|nao
      | empty|blank|wrong|invalid|incorrect|unknown|same|default|here|there|none|error|reset
      | vazi[ao]|nenhuma|mesma|fraca|forte|aqui|erro|padrão|incorreta|correta|opcional|nova|value
      | the|is|must|should|your|enter|for|deve|sua|de|com|é|ou
      | \w*(?:password|senha|token|secret|key)\w* | \w+(?:ed|ing|[aií]d[ao]|[oó]ri[ao]|ção))""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_WORDS = _compile(r"[^\W\d_]+(?:[-_/'’.,][^\W\d_]+)*")
_ABOUT_A_SECRET = _compile(
    r"\b(?:id|hash\w*|commit|sha|fingerprint|publi\w+|públi\w+|prim[aá]r\w+|pix|cache|error|erro"
    r"|reset|port[a]?|ticket|name|nome|field|campo|file|arquivo|version|versão|user|usuário"
    r"|failed|falhou|expir\w+|length|tamanho)$|\b(?:and|but|mas|e|que|that|because|when)\b",
    re.IGNORECASE,
)

_CPF = _compile(r"(?<![\w./-])(?:\d{3}\.\d{3}\.\d{3}-\d\d|\d{9}-?\d\d)(?![\w/-]|\.\d)")
_CPF_WORD = _compile(r"cpf", re.IGNORECASE)
_CARD = _compile(
    r"""(?<![\w./-])(?<!\d{4}\ )(?=[3-6]|2[2-7])
    (?: \d{4}([ .-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}) | \d{13,16} )
    (?![\w/-]|\.\d|\ \d{4}\b)""",
    re.VERBOSE,
)
_CARD_WORD = _compile(r"cart[aã]o|card|cr[eé]dit|d[eé]bit|visa|master|amex|\b(?:elo|cc)\b", re.I)
_CARD_CODE = _compile(r"(?i:\b(?:cvv|cvc)2?\b)[\"']?(?:\ é|\ is)?[ :=\"']{1,4}(\d{3,4})\b")
_NAMING_REACH = 40


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `[redacted]`. A second call changes nothing."""
    for _ in range(_MAX_PASSES):
        spans = sorted([*_by_format(text), *_by_place(text), *_by_name(text), *_numbers(text)])
        if not spans:
            break
        pieces, position = [], 0
        for start, end in spans:
            if start >= position:
                pieces += [text[position:start], MASK]
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text


def _by_format(text: str) -> Iterator[_Span]:
    if max(map(len, text.split()), default=0) >= _SHORTEST_FORMAT:
        yield from (match.span() for match in _FORMATS.finditer(text))
    if "-----BEGIN" in text:
        yield from (match.span() for match in _PRIVATE_KEY.finditer(text))


def _by_place(text: str) -> Iterator[_Span]:
    folded = text.casefold()
    for cues, pattern in _SLOTS.items():
        if not any(cue in folded for cue in cues.split()):
            continue
        for match in pattern.finditer(text):
            start, end = match.span("value")
            if text[start] in "'\"":
                start, end = start + 1, end - 1
            if not _PLACEHOLDER.fullmatch(text[start:end]):
                yield start, end


def _by_name(text: str) -> Iterator[_Span]:
    position = 0
    while word := _NAME.search(text, position):
        span = _named_value(text, word)
        position = span[1] if span else word.end()
        if span:
            yield span


def _named_value(text: str, word: re.Match[str]) -> _Span | None:
    """Find the secret that `word` names, as an assignment, a flag or a sentence."""
    start = _NAME_START.search(text[max(0, word.start() - _NAMING_REACH) : word.start()])
    name = (start.group() if start else "") + word.group()
    if _PUBLIC_NAME.search(name) or _TEST_RESULT.match(text, word.start()):
        return None
    kind = word.group().lower()
    # On its own, "pass" is as often a test's result, and "pwd" a folder.
    password = bool(word["password"]) and name.lower() not in ("pass", "pwd")
    any_key = kind in ("key", "chave") and not _SECRET_KEY.search(name)

    if (match := _ASSIGNED.match(text, word.end())) and (span := _value_span(match)):
        value = text[slice(*span)]
        if not any_key:
            if _is_assigned_secret(name, value, match, password=bool(word["password"])):
                return span
        elif name.isupper() and "_" in name and _is_random(value, 16):
            return span
    if name.startswith("--"):
        match = _FLAG_VALUE.match(text, word.end())
        if match and not any_key and (span := _value_span(match)):
            value = text[slice(*span)]
            worded = password and len(value) > 5 and not _is_said_of_flags(value)
            return span if worded or _looks_secret(value, password=bool(word["password"])) else None
        return None
    return _told_value(text, word, password=password, any_key=any_key)


def _told_value(text: str, word: re.Match[str], *, password: bool, any_key: bool) -> _Span | None:
    for pattern in (_TOLD, _BESIDE):
        match = pattern.match(text, word.end())
        if not match or not (span := _value_span(match)):
            continue
        value, between = text[slice(*span)], match.groupdict().get("between", "")
        if _ABOUT_A_SECRET.search(between):
            continue
        if password:
            quoted = pattern is _TOLD and match["quoted"] and _is_literal(value)
            counted = value.isdigit() and len(value) < (4 if pattern is _TOLD else 6)
            if quoted or (not counted and _looks_secret(value, password=True)):
                return span
        elif _is_random(value, 10 if pattern is _TOLD else 20):
            around = text[max(0, word.start() - 12) : word.start()] + between
            if not any_key or _SECRET_KEY.search(around) or _is_mixed_case_key(value, around):
                return span
    return None


def _value_span(match: re.Match[str]) -> _Span | None:
    """Where a matched value lies, without its quotes or the punctuation around it."""
    if match["quoted"]:
        return None if _PLACEHOLDER.fullmatch(match["quoted"]) else match.span("quoted")
    start, end = match.span("bare")
    value = match["bare"]
    if field := _NEXT_FIELD.search(value):
        value = value[: field.start()]
    elif end - start == 200:
        rest = _REST_OF_VALUE.match(match.string, end) if _is_random(value, 16) else None
        return (start, rest.end()) if rest else None
    if _PLACEHOLDER.fullmatch(value):
        return None
    value = value.rstrip(".,;:?)]}>\\")
    if len(value) > 2 and value[0] == value[-1] == "*":
        start, value = start + len(value) - len(value.lstrip("*")), value.strip("*")
    return (start, start + len(value)) if value and not _PLACEHOLDER.fullmatch(value) else None


def _is_assigned_secret(name: str, value: str, match: re.Match[str], *, password: bool) -> bool:
    if _looks_secret(value, password=password):
        return name.lower() != "pass" or not value.isdigit()
    if _CODE.fullmatch(value) or name.lower() in ("pass", "pwd"):
        return False
    exported = match["sign"] == "=" and (name.isupper() or name.startswith("-"))
    if not password:
        return (exported or bool(match["quoted"])) and len(value) >= 8 and _is_literal(value)
    if match["quoted"]:
        return _is_literal(value)
    if exported:
        return True
    # Without quotes, `password = typed` is code, and `password: wrong again` is talk.
    alone = match["sign"] == "=" or (
        ":" in match["sign"] and _LINE_END.match(match.string, match.end())
    )
    argument = match["bare"].endswith((",", ")"))
    return bool(alone) and not argument and len(value) > 3 and _is_unusual_word(value)


def _is_literal(value: str) -> bool:
    """Tell a quoted secret from a quoted label, message or variable."""
    if _CODE.fullmatch(value) or _JARGON.fullmatch(value) or not value.strip(" ,+:"):
        return False
    words = re.split(r"[\s_-]+", value.strip(".!:"))
    if len(words) == 1 and re.search(r"(?i)\w(?:secret|senha|password)|secret", value):
        return True
    return value == value.strip() and not any(_ORDINARY.fullmatch(word) for word in words)


def _is_unusual_word(value: str) -> bool:
    return "_" not in value and not _ORDINARY.fullmatch(value) and not _JARGON.fullmatch(value)


def _is_said_of_flags(value: str) -> bool:
    talk = ("option", "argument", "parameter", "switch", "instead", "quando", "porque", "funciona")
    return value.lower() in talk or bool(_CODE.fullmatch(value)) or not _is_unusual_word(value)


def _looks_secret(value: str, *, password: bool) -> bool:
    if not password:
        return _is_random(value, 6)
    if len(value) < 4 or " " in value or _CODE.fullmatch(value) or _JARGON.fullmatch(value):
        return False
    word = value.rstrip("!")
    return any(char.isalnum() for char in word) and not _PLAIN_WORDS.fullmatch(word.strip("_-/*"))


def _is_random(value: str, length: int) -> bool:
    """Whether `value` is at least so long, and no word, name or number that a person would read."""
    if len(value) < length or " " in value or _CODE.fullmatch(value) or _JARGON.fullmatch(value):
        return False
    if re.search(r"\d", value):
        return bool(re.search(r"[A-Za-z]", value))
    return len(value) >= 20 and len(re.findall(r"[a-z][A-Z]", value)) * 5 >= len(value)


def _is_mixed_case_key(value: str, around: str) -> bool:
    """A plain "key" is mostly an id or a hash; those don't mix upper and lower case."""
    mixed = value not in (value.lower(), value.upper()) and ":" not in value
    return mixed and len(value) >= 20 and not re.search(r"(?i)p[uú]bli|host|cache", around)


def _numbers(text: str) -> Iterator[_Span]:
    """A CPF or card takes two signs of three: check digits, punctuation, a naming word."""
    if not re.search(r"\d{3}", text):
        return
    for pattern, naming, checks in ((_CPF, _CPF_WORD, _is_cpf), (_CARD, _CARD_WORD, _passes_luhn)):
        for match in pattern.finditer(text):
            digits = [int(char) for char in match.group() if char.isdigit()]
            punctuated = len(match.group()) - len(digits) > 1
            named = naming.search(text, max(0, match.start() - _NAMING_REACH), match.start())
            if checks(digits) + punctuated + bool(named) >= 2 and len(set(digits)) > 1:
                yield match.span()
    yield from (match.span(1) for match in _CARD_CODE.finditer(text))


def _is_cpf(digits: list[int]) -> bool:
    return all(
        sum(digit * (size + 1 - place) for place, digit in enumerate(digits[:size])) * 10 % 11 % 10
        == digits[size]
        for size in (9, 10)
    )


def _passes_luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0
