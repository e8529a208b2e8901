"""Reads a shell command for its steps and its files. Its text is never reported."""

import os
import re
import shlex

from adapters.agents.tool_calls import MAX_PATHS, Call, absolute, existing, found_in

_MAX_COMMAND = 5000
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
    "source . set unset for done fi rm mkdir touch cp type".split()
) | {""}
WRAPPERS = frozenset("sudo time timeout nohup nice command exec env do then else if ! {".split())
# An error at the end of the output survives these.
_KEEP_THE_END = ("tail", "tee", "cat")


class Step:
    """One program's run. `after` is the operator before it."""

    def __init__(self, after: str) -> None:
        self.after, self.folder = after, ""
        self.words: list[str] = []
        self.written: list[str] = []
        self.redirects: list[str] = []

    @property
    def program(self) -> str:
        if self.words[:2] == ["command", "-v"]:
            return "which"
        pairs = zip(["", *self.words], self.words, strict=False)
        words = (word for before, word in pairs if before not in _TAKE_A_VALUE)
        plain = (w for w in words if not ("=" in w or w in WRAPPERS or w[:1].isdigit()))
        first, second, *_ = [*(word for word in plain if word[:1] != "-"), "", ""]
        name = first.rpartition("/")[2].removesuffix(".exe")
        return f"git-{second}" if name == "git" else name or "env" * ("env" in self.words)

    @property
    def is_viewer(self) -> bool:
        return self.program in _VIEWERS

    @property
    def is_check(self) -> bool:
        is_fed = self.program.startswith("python") or self.after != "|"
        return is_fed and self.program not in _VIEWERS and self.program not in _CHORES

    @property
    def in_place(self) -> bool:
        return self.program == "sed" and any(w.startswith(("-i", "--in-")) for w in self.words)


class Run:
    """A finished command. A failure's output is in `failure`, and a success's in `streams`."""

    def __init__(self, command: str, folder: str, streams: list[str], failure: str | None) -> None:
        script, self.documents = _without_documents(command)
        self.steps, understood = _steps(script, folder)
        self.streams, self.failure = streams, failure
        self.checks = [step for step in self.steps if step.is_check]
        start = self.steps.index(self.checks[0]) + 1 if self.checks else 0
        later = [step for step in self.steps[start:] if step.words or step.after == "&"]
        filters = [step.program for step in later if step.after == "|"]
        in_turn = understood and all(step.after in ("&&", "|") for step in later)
        is_hidden = not streams or any(step.after == "&" for step in later)
        # `pytest | tail` ends with 0 whatever pytest did, so only its output can tell.
        self.status_tells = in_turn and not filters
        self.shows_the_end = not is_hidden and all(name in _KEEP_THE_END for name in filters)
        self.output_tells = in_turn and self.shows_the_end
        # In `cat app.log && make`, an error in the output may be the log's.
        self.shows_files = any(
            step.is_viewer and step.after != "|" and not (step.written or step.in_place)
            for step in self.steps
        )


def read(call: Call, command: str, streams: list[str], failure: str | None) -> Run:
    """Fill in the folder and the files of `call`."""
    if call.tool == "PowerShell":
        from adapters.agents import powershell

        command = powershell.as_posix(command)
    run = Run(command, call.folder, streams, failure)
    call.folder = (run.checks or run.steps)[-1].folder
    if failure is None or run.checks:
        _find_files(call, run.steps, streams)
    return run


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


def _steps(script: str, folder: str) -> tuple[list[Step], bool]:
    """At least one step, and whether the whole script could be read."""
    if "=$(" in script:
        script = re.sub(r"=\$\([^()]*\)", "=$_", script)
    lexer = shlex.shlex(script[:_MAX_COMMAND].replace("\0", ""), None, True, _PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    steps, redirect, understood = [Step("")], "", len(script) <= _MAX_COMMAND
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
                steps.append(Step(word.strip("()\n") or ";"))
    except ValueError:
        understood = False
    for step, following in zip(steps, [*steps[1:], Step("")], strict=True):
        if step.program in ("cd", "pushd") and len(step.words) > 1:
            folder = _entered(folder, step.words[-1], is_checked=following.after == "&&")
        step.folder = folder
    return steps, understood


def _entered(folder: str, name: str, *, is_checked: bool) -> str:
    """The event may name the folder that the command has already gone to."""
    target = absolute(name, folder)
    if os.path.isabs(name) or os.path.isdir(target):  # noqa: PTH112, PTH117
        return target
    is_there = folder.endswith(os.sep + os.path.normpath(name))
    return target if is_checked and not is_there and name[:1] not in "$-.`" else folder


def _find_files(call: Call, steps: list[Step], streams: list[str]) -> None:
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
