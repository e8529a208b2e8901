"""The tools that a chat message names. In doubt, a word is none."""

import re
from collections.abc import Iterable, Iterator
from heapq import merge

from memory_core import lazy_re
from memory_core.extraction.names import first, line_before, word_set

_LONGEST_COMMAND = 500


def _either(words: Iterable[str]) -> str:
    return "|".join(re.escape(word) for word in sorted(words, key=lambda w: (-len(w), w)))


_AGENT_VERBS = word_set("Read Write Edit Grep Glob Bash Task LS")
_AGENT_NAMES = word_set("MultiEdit NotebookEdit WebFetch WebSearch TodoWrite")
_AGENT_FUNCTIONS = word_set(
    """read_file write_file edit_file apply_patch list_dir grep_search codebase_search
    run_terminal_cmd run_shell_command str_replace_editor"""
)
# These mean a program wherever they stand.
_WELL_KNOWN = word_set(
    """pytest mypy ruff flake8 pylint pyright isort tox pip pipx pipenv conda alembic uvicorn
    gunicorn npm npx pnpm nvm eslint tsc webpack vitest git docker docker-compose podman kubectl
    kustomize minikube k9s terraform terragrunt pulumi ansible ansible-playbook gcloud gsutil
    eksctl argocd psql pg_dump pg_restore mysqldump redis-cli mongosh sqlite3 wget ssh scp rsync
    openssl certbot systemctl journalctl apt-get dpkg gradle mvn cmake gcc clang gdb strace tcpdump
    valgrind rustc rustup gofmt golangci-lint rspec rubocop phpunit jq yq grep ripgrep awk ffmpeg
    pre-commit nslookup netstat lsof chmod chown xcodebuild"""
)
# These are also words, languages or services, and mean a program only in a command.
_AMBIGUOUS = word_set(
    """make go cargo helm yarn node deno bun python ruby php java dotnet swift flutter poetry uv
    black jest vite prettier playwright cypress prisma rails rake bundle gem composer brew apt apk
    yum dnf snap curl aws az gh vault mysql nginx celery flask django-admin sed rg find cat tail
    head ls cp mv rm mkdir ln tar unzip ps kill top df du dig ping mount bash sh service just"""
)
_PROGRAMS = _WELL_KNOWN | _AMBIGUOUS
_PREFIXES = word_set("sudo time env nohup exec xargs then do else if while !")
_BUILTINS = word_set(
    """cd echo export set unset source alias exit return for done fi case esac function local read
    printf true false test eval trap clear pwd"""
)
_RUNNERS = lazy_re.compile(r"(?:(?:uv|poetry|pipenv|pipx) run|(?:bundle|pnpm) exec|npx|uvx|bunx) ")
_MODULE = lazy_re.compile(r"(?:\S*/)?python[\d.]* -m ")
_SUBCOMMANDS = {
    "go": word_set("build run test mod get install vet fmt generate clean tool env version work")
}
_SHELLS = word_set("sh bash zsh shell console terminal shell-session powershell ps1 cmd text")

_CODE = lazy_re.compile(r"```(?:([\w+#-]{1,15})\n)?(.*?)(?:```|\Z)|`([^`\n]{1,500})`", re.DOTALL)
_PROMPT = lazy_re.compile(
    r"^[ \t>]{0,8}(?:[\w.-]{1,40}@[\w.-]{1,60}:\S{0,200})?\$ (.+)", re.MULTILINE
)
_HEREDOC = lazy_re.compile(r"<<-? ?['\"]?(\w+)")
_QUOTED = lazy_re.compile(r"\"[^\"]*\"?|'[^']*'?|(?:^| )#.*")
_CHAIN = lazy_re.compile(r"&&|\|\|?|;")
_SETTING = lazy_re.compile(r"\w+=.*|-.*")
_PROGRAM = lazy_re.compile(r"(?:\S*/)?([a-z][a-z0-9_+-]{1,39})(?:\.\d+|\.exe)?")
_FLAG = lazy_re.compile(r"--?[a-zA-Z][\w-]*(?:=.*)?")
_NOT_AN_ARGUMENT = lazy_re.compile(r"[-+:=!]?=|[({:]|is$|not$")
_VERB = _either(_AGENT_VERBS)
_TOOL_NAME = rf"{_VERB}|[a-z]{{2,30}}(?:_[a-z]{{2,30}}){{1,5}}"
_AGENT_TOOL = lazy_re.compile(
    rf"""(?<![\w./-])(?:
        (mcp__[\w-]{{1,60}}__[\w-]{{1,60}}|{_either(_AGENT_NAMES)})(?![\w-]|\.\w)
        |(?<!func\ )(?<!\)\ )(?<!def\ )(?<!void\ )({_VERB})
            \((?=[^\s),]{{0,100}}[./*\ :"]|[a-z]{{2,}}\))
        |(?<=`)({_VERB}|{_either(_AGENT_FUNCTIONS)})(?=`)
        |({_TOOL_NAME})(?=`?\ (?:MCP\ )?tool\b)
        |(?:[Ff]erramenta|[Tt]ool)(?:\ MCP)?:?\ `?({_TOOL_NAME})(?![\w-]|\.\w)
    )""",
    re.VERBOSE,
)
_TOOL_LIST = lazy_re.compile(
    rf"(?:\b[Ff]erramentas|\b[Tt]ools)(?: used| usadas)?:? "
    rf"((?:(?:{_VERB})\b(?:,| and| e)? ?){{2,8}})"
    rf"|\b((?:(?:{_VERB})(?:,| and|, and)? ){{2,8}})tools\b"
)
_PROSE_WORD = lazy_re.compile(r"(?<![\w./\\@#:=-])[A-Za-z][\w-]{1,20}+(?![\w/\\@=-]|[.:][\w/])")
_NOT_USED = lazy_re.compile(
    r"(?:\bsem|without|instead of|ve[sz] d[eoa]|(?:n[aã]o|n't|never|not) us\w+)(?: o)? $", re.I
)
_AGENT_SHELL = lazy_re.compile(r"(?<![\w.])Bash\(([^\n)]{1,500})")

_Mention = tuple[int, str]


def tools_in(text: str) -> list[str]:
    """An agent's tools, spelt as it spells them, and programs, in lower case."""
    mentions = merge(
        _agent_tools(text),
        _listed_tools(text),
        _commands_after(_AGENT_SHELL, text),
        _commands_after(_PROMPT, text),
        _programs(text),
        key=lambda mention: mention[0],
    )
    return first(name for _, name in mentions)


def _agent_tools(text: str) -> Iterator[_Mention]:
    for match in _AGENT_TOOL.finditer(text):
        yield match.start(), next(name for name in match.groups() if name)


def _listed_tools(text: str) -> Iterator[_Mention]:
    if "ools" in text or "erramentas" in text:
        for match in _TOOL_LIST.finditer(text):
            yield from ((match.start(), name) for name in re.findall(_VERB, match[1] or match[2]))


def _commands_after(marker: re.Pattern[str], text: str) -> Iterator[_Mention]:
    for match in marker.finditer(text):
        yield from ((match.start(1), name) for name in _run_by(match[1], certain=True))


def _programs(text: str) -> Iterator[_Mention]:
    position = 0
    for code in _CODE.finditer(text):
        yield from _in_prose(text, position, code.start())
        names = _in_inline_code(code[3]) if code[3] else _in_block(code[1] or "", code[2])
        yield from ((code.start(), name) for name in names)
        position = code.end()
    yield from _in_prose(text, position, len(text))


def _in_prose(text: str, start: int, end: int) -> Iterator[_Mention]:
    for word in _PROSE_WORD.finditer(text, start, end):
        name = word.group().lower()
        if name not in _WELL_KNOWN or word.group() in _AGENT_VERBS:
            continue
        before = line_before(text, word.start())
        if not _NOT_USED.search(before[-25:]) and not _PROMPT.match(f"{before}x"):
            yield word.start(), name


def _in_inline_code(code: str) -> list[str]:
    if " " not in code:
        return [code] if code in _WELL_KNOWN or code == "make" else []
    return list(_run_by(code.removeprefix("$ "), certain=code.startswith("$ ")))


def _in_block(language: str, code: str) -> Iterator[str]:
    """Where there are prompts, the other lines are output."""
    if _PROMPT.search(code):
        for prompt in _PROMPT.finditer(code):
            yield from _run_by(prompt[1], certain=True)
    elif not language or language in _SHELLS:
        lines = iter(code.replace("\\\n", " ").splitlines())
        for line in lines:
            yield from _run_by(line, certain=False)
            if heredoc := _HEREDOC.search(line):
                next((inside for inside in lines if inside.strip() == heredoc[1]), None)


def _run_by(line: str, *, certain: bool) -> Iterator[str]:
    """A line that may not be a command counts only for a known program, or one given a flag."""
    for command in _CHAIN.split(_QUOTED.sub(" _", line[:_LONGEST_COMMAND])):
        words = command.split()
        while words and (words[0] in _PREFIXES or _SETTING.fullmatch(words[0])):
            certain = certain or words[0] == "sudo"
            words = words[2:] if words[0] == "-u" else words[1:]
        command = " ".join(words)
        if module := _MODULE.match(command):
            words, certain = command[module.end() :].split(), True
        if name := _program(words, certain=certain):
            yield name
        if runner := _RUNNERS.match(command):
            yield from _run_by(command[runner.end() :], certain=False)


def _program(words: list[str], *, certain: bool) -> str | None:
    program = _PROGRAM.fullmatch(words[0]) if words else None
    if program is None or program[1] in _BUILTINS:
        return None
    name = re.sub(r"^(python|pip)[23]$", r"\1", program[1])
    arguments = words[1:]
    if arguments and _NOT_AN_ARGUMENT.match(arguments[0]):
        return None
    if name in _SUBCOMMANDS and not _SUBCOMMANDS[name].intersection(arguments[:1]):
        return None
    flagged = any(_FLAG.fullmatch(argument) for argument in arguments[:2])
    return name if certain or flagged or name in _PROGRAMS else None
