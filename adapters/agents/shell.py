"""Reads a shell command for its files, and for whether it failed. Its text is never reported."""

import os
import re
import shlex
from _blake2 import blake2b

from adapters.agents import private_files
from adapters.agents.tool_calls import MAX_PATHS, Call, absolute, error_in, existing, found_in

_MAX_COMMAND = 2000
_TAIL = 4000
_PUNCTUATION = "();<>|&\n"
_SEARCHES = frozenset("grep egrep fgrep rg ugrep ag ack find bfs fd git-grep".split())
# What these print is a file's content, so an error in it is not theirs.
_VIEWERS = _SEARCHES | frozenset(
    "cat bat tac head tail less more nl sed awk cut sort uniq jq yq diff cmp comm xxd od hexdump "
    "strings base64 zcat xargs env printenv relembra gh git-diff git-show git-log git-blame "
    "git-annotate git-stash git-cat-file git-diff-tree git-diff-index git-diff-files "
    "git-range-diff git-format-patch git-whatchanged git-reflog git-config".split()
)
# The word after one of these is neither a program nor git's subcommand.
_TAKE_A_VALUE = frozenset("-C -c --git-dir --work-tree --namespace --config-env".split())
# These check nothing.
_CHORES = frozenset(
    "cd pushd popd ls tree wc echo printf pwd which true sleep tee mv git-mv git-status export "
    "source . set for done fi".split()
) | {""}
_WRAPPERS = frozenset("sudo time timeout nohup command env do then else if ! {".split())
# An error at the end of the output survives these.
_KEEP_THE_END = ("tail", "tee", "cat")
_ERROR_WORDS = ("rror", "ERR", "xception", "FAIL", "failed", "panic", "fatal")
_ERROR_LINE = r"""(?mx) ^(?: (?:E\ +|Uncaught\ )? [\w.]*(?:Error|Exception)(?:\ \[\w+\])?(?::|$)
    | E\ {3} | (?:---\ )?FAIL(?:ED)?\b | ERROR\b | (?:panic|fatal|error(?:\[\w+\])?): | npm\ ERR
    | \S+\ (?:-\ |fatal\ )?error(?::|\ TS\d) | make.{0,200}\ Error\ \d
    | .{0,80}\b[1-9]\d*\ (?:failed|errors?)\b ).*"""


class _Step:
    """One program's run. `after` is the operator before it."""

    def __init__(self, after: str) -> None:
        self.after, self.folder = after, ""
        self.words: list[str] = []
        self.written: list[str] = []
        self.redirects: list[str] = []

    @property
    def program(self) -> str:
        pairs = zip(["", *self.words], self.words, strict=False)
        words = (word for before, word in pairs if before not in _TAKE_A_VALUE)
        plain = (w for w in words if not ("=" in w or w in _WRAPPERS or w[:1].isdigit()))
        first, second, *_ = [*(word for word in plain if word[:1] != "-"), "", ""]
        name = first.rpartition("/")[2]
        return f"git-{second}" if name == "git" else name or "env" * ("env" in self.words)

    @property
    def in_place(self) -> bool:
        return self.program == "sed" and any(w.startswith(("-i", "--in-")) for w in self.words)


def read(call: Call, command: str, streams: list[str], failure: str | None) -> None:
    """Fill in `call`. A failure's output is in `failure`, and a success's in `streams`."""
    script, documents = _without_documents(command)
    steps, understood = _steps(script, call.folder)
    checks = [s for s in steps if s.after != "|" and s.program not in _VIEWERS | _CHORES]
    call.folder = (checks or steps)[-1].folder
    if failure is None or checks:
        _find_files(call, steps, streams)
    if not checks:
        return
    later = [
        step for step in steps[steps.index(checks[0]) + 1 :] if step.words or step.after == "&"
    ]
    filters = [step.program for step in later if step.after == "|"]
    in_turn = understood and all(step.after in ("&&", "|") for step in later)
    # `pytest | tail` ends with 0 whatever pytest did, so only its output can tell.
    status_tells = in_turn and not filters
    output_tells = in_turn and bool(streams) and all(name in _KEEP_THE_END for name in filters)
    output = failure
    if output is None:
        # In `cat app.log && make`, an error in the output may be the log's.
        viewers = [s for s in steps if s.program in _VIEWERS and not (s.written or s.in_place)]
        if understood and all(step.after == "|" for step in viewers):
            output = _if_failed(streams, only_last=status_tells)
        else:
            output, output_tells = "", False
    call.error = error_in(output)
    if call.error or (failure is None and not output and (status_tells or output_tells)):
        run = [(step.folder, step.words) for step in checks] if understood else command
        call.check = _fingerprint(repr((run, documents if "<<" in checks[-1].redirects else "")))


def _without_documents(command: str) -> tuple[str, list[str]]:
    """A script's own lines, less comments, and those of its here-documents."""
    script, documents, end = [], [], None
    for line in command.replace("\\\n", "").split("\n"):
        if end:
            documents.append(line)
            end = None if line.strip() == end else end
        elif not line.lstrip().startswith("#"):
            script.append(line)
            opening = "<<" in line and re.search(r"""(?<!<)<<-? ?['"]?([A-Za-z_]\w*)""", line)
            end = opening[1] if opening else None
    return "\n".join(script), documents


def _steps(script: str, folder: str) -> tuple[list[_Step], bool]:
    """At least one step, and whether the whole script could be read."""
    lexer = shlex.shlex(script[:_MAX_COMMAND].replace("\0", ""), None, True, _PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    steps, redirect, understood = [_Step("")], "", len(script) <= _MAX_COMMAND
    try:
        for word in lexer:
            step = steps[-1]
            if redirect:
                step.written += [word] if redirect in (">", ">>") and word != os.devnull else []
                redirect = ""
            elif not word or word.strip(_PUNCTUATION):
                step.words.append(word)
            elif "<" in word or ">" in word:
                redirect = step.words.pop() + word if step.words[-1:] == ["2"] else word
                step.redirects.append(redirect)
            else:
                steps.append(_Step(word.strip("()\n") or ";"))
    except ValueError:
        understood = False
    for step in steps:
        if step.program in ("cd", "pushd") and len(step.words) > 1:
            # The event may name the folder that the command has already gone to.
            target = absolute(step.words[-1], folder)
            folder = target if os.path.isdir(target) else folder  # noqa: PTH112
        step.folder = folder
    return steps, understood


def _find_files(call: Call, steps: list[_Step], streams: list[str]) -> None:
    named, edited = [], []
    for step in steps:
        arguments = [word.partition("::")[0] for word in step.words[1:] if word[:1] != "-"]
        files = existing(arguments, step.folder)
        named += files
        edited += files if step.in_place else []
        if step.program in ("cat", "echo", "printf"):
            edited += existing(step.written, step.folder)
        if step.program in ("mv", "git-mv") and len(arguments) == 2 + (step.program != "mv"):
            old, new = (absolute(name, step.folder) for name in arguments[-2:])
            call.renamed += [(old, new)] if files == [new] else []
        if step.program in _SEARCHES and streams and step.after != "|":
            named += found_in(streams[0], step.folder)
    call.files, call.edited = list(dict.fromkeys(edited or named))[:MAX_PATHS], bool(edited)


def _if_failed(streams: list[str], *, only_last: bool) -> str:
    """The output of a command that ended with 0, if it shows a failure all the same."""
    for stream in reversed(streams):
        end = stream[-_TAIL:].rstrip()
        end = end.rpartition("\n")[2] if only_last else end
        if any(word in end for word in _ERROR_WORDS) and re.search(_ERROR_LINE, end):
            return stream
    return ""


def _fingerprint(command: str) -> str:
    """Keyed by a secret of this machine, so that no password in it can be found by guessing."""
    file = private_files.home() / "fingerprint.key"
    if not file.exists():
        with private_files.Lock(file.with_suffix(".lock"), 1):
            if not file.exists():
                private_files.replace(file, os.urandom(32))
    text = command.encode(errors="replace")
    return blake2b(text, digest_size=16, key=file.read_bytes()[:32]).hexdigest()
