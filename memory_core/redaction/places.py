"""Places where a credential stands with no name of its own: addresses, headers, commands, files."""

from collections.abc import Iterator

from memory_core.redaction.patterns import Span, has_cue, lazy

# The names of a `Kind` and a `Tie`, and where the value is, with its quotes.
Place = tuple[str, str, Span]

_QUOTED = r"""(?:'[^'\n]{1,200}'|"[^"\n]{1,200}")"""
_STRING = rf"(?P<value>{_QUOTED})"
_ARGUMENT = rf"""(?P<value>{_QUOTED}|[^\s'"`-][^\s'"`]{{0,200}}(?<![;\\]))"""
_SAME_COMMAND = r"(?:[^\n|;&`]|(?<=\\)\n|(?<=\\\ )\n){0,200}?"


def _flag(commands: str, flag: str) -> str:
    return rf"\b(?:{commands})(?=\ ){_SAME_COMMAND}\ (?:{flag})(?!\d+:\d){_ARGUMENT}"


# Each pattern is under the cues that a text must have for it to be tried.
# Only a password, or a placeholder for one, can stand in these places.
_EXACT = {
    "://": r"""://[^\s:/?\#|<>"'\[]{0,100}:(?!\d{1,5}[/?\#|>,);])
        (?P<value>[^\s@|"'`]{1,200}(?:@(?:\w{1,20}/)?[^\s@/?|,"'`]{1,60}){0,3})@(?=[\w\[$<{/])""",
    "@tcp( @unix(": r"(?<![\w.-])[\w.-]{1,60}:(?P<value>[^\s:]{1,200})@(?:tcp|unix)\(",
    "jdbc:oracle sqlplus expdp impdp sqlldr": rf"""
        (?:jdbc:oracle:\w{{3,4}}:|\b(?:sqlplus|expdp|impdp|sqlldr)\ (?:-\w\ )?(?:userid=)?)
        \w{{1,60}}/(?P<value>{_QUOTED}|[^\s"'`]{{1,100}}(?=@)|[^\s"'`@]{{1,100}})""",
    "mysql mariadb": _flag("(?:mysql|mariadb)(?:-?dump|admin|import|check|sh)?", "-p"),
    "mysqladmin": _flag("mysqladmin", r"password\ "),
    "sshpass": rf"\bsshpass\ -p\ ?{_ARGUMENT}",
    "7z rar+": _flag("(?<![.])(?:7za?|rar|unrar)", "-p"),
    "+login+ twine+": _flag(r"(?:docker|podman|az|oc|cf|registry|skopeo)\ login|twine", r"-p\ "),
    "mongo": _flag(r"(?<!name\ )mongo(?:sh|dump|restore|export|import)?", r"-p\ ?"),
    "sqlcmd bcp+ zip+ mosquitto_ ipmitool": _flag(
        "sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool", r"-P\ ?"
    ),
    "redis-cli valkey-cli": _flag("(?:redis|valkey)-cli", r"-a\ "),
    "ldap": _flag("ldap(?:search|add|modify|delete|whoami|passwd)", r"-w\ ?"),
    "curl --auth": _flag(
        "curl|http", r"""(?:-[uU]\ ?|--(?:user|proxy-user|auth)[ =])["']?[^\s:"']{0,100}:"""
    ),
    "smbclient": _flag("smbclient", r"""-U\ ?["']?[^\s%]{1,60}%"""),
    "lftp": _flag("lftp", r"-u\ [^\s,]{1,60},"),
    "htpasswd": rf"""\bhtpasswd\ (?:-\w{{1,5}}\ ){{0,2}}-\w{{0,4}}b\w{{0,4}}
        \ (?:\S{{0,80}}(?:/|passwd)\S{{0,40}}\ )?+[\w.-]{{1,60}}\ {_ARGUMENT}""",
    "rabbitmqctl": rf"\brabbitmqctl\ (?:add_user|change_password)\ \S{{1,60}}\ {_ARGUMENT}",
    "openssl": _flag("openssl", r"-k\ |-pass(?:in|out|word)?\ pass:"),
    "schtasks": _flag("schtasks", r"/[rR]?[pP]\ "),
    "security+": _flag(
        r"security\ (?:import|add-\w{1,20}-password|\w{1,20}-keychain)", r"-[pPw]\ "
    ),
    "net+use": rf"""\bnet\ (?:user\ [\w.-]{{1,60}}|use\ {_SAME_COMMAND}/user:\S{{1,100}})
        \ (?![/*])(?=\S*[\d!@\#$]){_ARGUMENT}""",
    "reg+add": _flag(r"reg\ add", r"/v\ \w{0,40}Password\ (?:/t\ \w{1,20}\ )?/d\ "),
    "snmp-server": rf"\bsnmp-server\ community\ (?!public\b|private\b){_ARGUMENT}",
    "key+content": r"\bKey\ Content\ {1,30}:\ (?P<value>[^\n]{1,63}(?<!\s))",
    "bitlocker recovery recuperação": r"(?<![\d-])(?P<value>(?:\d{6}-){7}\d{6})\b",
    "ssh-keygen": _flag("ssh-keygen", r"-[NP]\ "),
    "freerdp": _flag("[xw]freerdp3?", "/p:"),
    "chpasswd": r"""\becho\ ["']?[\w.-]{1,60}:(?P<value>[^\s"']{1,200})["']?
        \ ?\|\ ?(?:sudo\ )?chpasswd""",
    "-stdin sudo+-s": rf"\becho\ (?:-n\ )?{_ARGUMENT}\ ?\|\ ?(?:sudo\ -S|{_SAME_COMMAND}-stdin\b)",
    "securestring": rf"(?i:ConvertTo-SecureString\ (?:-String\ )?){_STRING}",
    "identified": rf"""(?: (?i:\bidentified\ (?:with\ \w{{1,40}}\ )?by\ )(?=["']|[^\s;]{{1,60}};)
        | IDENTIFIED\ BY\ (?!PASSWORD|RANDOM|VALUES) ){_ARGUMENT}""",
    "password+": rf"""(?i:\b(?:with|encrypted|login|(?:alter|create)\ (?:user|role)\ \S{{1,60}})
        \ password\ ){_STRING}""",
    # .netrc, .pgpass, and /etc/shadow or .htpasswd
    "login+": r"""\b(?:machine\ \S{1,100}|default)\s{1,20}login\ \S{1,100}\s{1,20}
        password\ (?P<value>[^\s`]{1,200})""",
    ":543 :643 :*:": r"""(?<![^\s"'`])[\w.*-]{1,100}:(?:[56]43\d|\*):[\w*-]{1,60}:[\w.@*-]{1,60}:
        (?P<value>[^\s"'`]{1,200})""",
    ":$": r"(?<=\w):(?P<value>\$(?:[156y]|2[aby]|apr1)\$[\w./$=]{20,200})",
}
_LITERAL = {
    "auth( auth= credential( credentials(": rf"""(?i:auth=?|credentials?)
        \({_QUOTED},\ ?{_STRING}(?:,\ ?{_QUOTED})?\)""",
    ".login( getconnection( mysql pdo(": rf"""
        (?:\.login\(|(?:getConnection|mysqli?(?:_connect)?|PDO)\([^\n,]{{1,200}},\ ?)
        (?:{_QUOTED}|[\w$]{{1,40}}),\ ?{_STRING}""",
}
# A harmless word can stand in these too, so the value must look the part.
_BESIDE = {
    "hooks.slack": r"""hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w{1,20}/){2,3}
        (?P<value>\w{16,})""",
    "/webhooks/": r"discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks/\d{1,25}/(?P<value>[\w-]{30,})",
    "://": r"(?<!ssh)://(?P<value>[\w-]{20,200})(?::x-oauth-basic|:)?@(?=\w)",
    "sig= signature= code= key=": r"""(?i:[?&;](?:sig|(?:x-(?:amz|goog)-)?signature|code|key)=)
        (?P<value>[\w%+/=-]{20,})""",
    "authorization": r"""(?i:authorization\\?["']?\]?\ ?(?:=>|[:=,\ ])\ ?\\?["']?
        (?:(?:basic|token|bot|bearer|api-?key|key|ssws|negotiate|ntlm|splunk)\ )?+)
        (?P<value>\w[\w+/.=:|~-]{7,500}(?<![.:]))""",
    "bearer": r"\b[Bb]earer\ (?P<value>[\w.~+/|-]{11,}[\w=]=?)",
    "sessid= sessionid= .sid= _session=": r"""(?i:(?:sess(?:ion)?id|connect\.sid|_session)=)
        (?![\da-f]{8}-)(?P<value>[\w%.:+/=-]{16,}(?<![.]))""",
    "cookie": r"""(?i:(?:\bcookie["']?:|--cookie)[^\n]{0,200}?(?:sess|sid|jwt|remember)\w{0,9}=)
        (?P<value>[\w%.:+/=-]{10,}(?<![.]))""",
    "auth+": rf"(?m:^|>\ )AUTH\ (?:[a-z]{{1,30}}\ )?{_ARGUMENT}",
    "nuget": _flag("nuget", r"-k\ "),
    "sonar.login": r"sonar\.login=(?P<value>\w{20,})",
    "jwt.": rf"jwt\.(?:sign|verify|encode|decode)\([^\n]{{1,200}}?,\ ?{_STRING}",
    "recovery backup recuperação": r"""(?i:(?:recovery|backup)\ codes?|códigos?\ de\ recuperação)
        (?::|\ is|\ é)\s{1,3}`?(?P<value>[A-Za-z\d-]{8,60})""",
    "root+/ admin+/": r"""\b(?:root|admin)\ /\ (?P<value>[^\s`"']{6,100}(?<![.,;)]))""",
    "login": r"""\b(?:re)?set\ (?:[\w-]{1,20}\ ){0,4}login\ to
        \ (?P<value>[^\s`"']{6,100}(?<![.,;)]))""",
    "tacacs radius": r"(?m:^\ {1,4}key\ (?:\d\ )?(?P<value>\S{4,100})$)",
    # The answer on the next line, with or without its speaker's name.
    "passw senha": r"""(?i:\b(?:password|senha)\b)[^\n?]{0,80}\?\r?\n(?:[\w .-]{1,30}:\ )?
        (?:(?i:é|eh|it's|its)\ )?`?(?P<value>[^\s`]{6,100}(?<![.,]))`?[.,]?\ ?(?:\r?\n|\Z)""",
    # "staging login: admin / x", "usuário e senha: admin:x"
    "login logar log+in sign+in cred acesso entra senha pw /pass :pass /+pass :+pass +e+pass "
    "and+pass": r"""
        (?i:\b(?:login|(?:log|sign)\ in|creds|credentials?|credencia(?:l|is)|acesso|entrar?|logar
              |(?:user(?:name)?|usu[aá]rio)(?:\ ?[/:]\ ?|\ e\ |\ and\ )(?:pass(?:word)?|senha|pwd?))
          (?:\ [\w-]{1,20}){0,4}?(?:\*{0,2}:\*{0,2}|\ (?:is|are|é|são|with|as|com|=)))
        \s{1,3}[`*"']{0,2}[\w.@+\\-]{1,60}+[`*"']{0,2}(?:\ /\ |[/:](?![\w.-]{0,60}/|\d{1,5}\b))
        [`*"']{0,2}(?P<value>[^\s`"'/][^\s`"']{2,100}(?<![.,;)*]))""",
}
# Only a value that could be nothing else.
_NEARBY = {
    "+-u+ net+user": rf"(?:\ -u\ \S{{1,60}}\ -p|\bnet\ user\ \S{{1,60}})\ {_ARGUMENT}",
    "vault": rf"\bvault\ (?:login|operator\ unseal)\ {_ARGUMENT}",
    "@ u:": r"""(?:@[\w.-]{1,60}+\ (?:/|and|e)|\bu:\ ?\S{1,60}\s{1,3}p:)
        \ (?P<value>[^\s`"']{8,100}(?<![.,;)]))""",
}
# A Kubernetes Secret holds user names and ports too, but those are short.
_SECRET_DATA = lazy(r"(?m:^\ {2,8}[\w.-]{1,60}:\ (?P<value>[A-Za-z0-9+/]{20,}+={0,2})\ {0,2}$)")

_PLACES = [
    (cues, lazy(pattern), tie)
    for tie, places in (
        ("EXACT", _EXACT),
        ("LITERAL", _LITERAL),
        ("BESIDE", _BESIDE),
        ("NEARBY", _NEARBY),
    )
    for cues, pattern in places.items()
]


def filled(text: str, folded: str) -> Iterator[Place]:
    for cues, pattern, tie in _PLACES:
        if has_cue(folded, cues):
            yield from (("PASSWORD", tie, found.span("value")) for found in pattern.finditer(text))
    if "kind: Secret" in text:
        yield from (("KEY", "FIELD", found.span("value")) for found in _SECRET_DATA.finditer(text))
