"""The files that a chat message names. In doubt, a word is none."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from memory_core import lazy_re
from memory_core.extraction.names import first, line_before, word_set

_LONGEST_PATH = 255
_LONGEST_LINK = 2000

_EXTENSIONS = word_set(
    """py pyi pyx ipynb js jsx mjs cjs ts tsx mts cts vue svelte astro java kt kts scala groovy
    gradle go rs rb erb rake gemspec php cs csproj sln cshtml c h cc cpp cxx hpp swift dart ex exs
    erl hs clj lua jl zig sh bash zsh ps1 bat sql prisma graphql gql proto tf tfvars tfstate hcl
    nix cmake mk json jsonc jsonl yaml yml toml ini cfg conf env properties xml plist lock csv tsv
    html htm css scss sass j2 jinja hbs ejs twig tpl md mdx rst txt tex dockerfile"""
)
# After a bare word these are more often an attribute or a domain: `console.log`, `user.key`.
_EXTENSIONS_IN_A_FOLDER = word_set(
    """log key pem crt db sqlite service timer list rules config mod sum in m r pl pm less svg png
    jpg pdf xlsx parquet patch template example feature snap po"""
)
_WHOLE_NAMES = word_set(
    """dockerfile containerfile makefile jenkinsfile procfile gemfile rakefile vagrantfile pipfile
    justfile caddyfile brewfile podfile tiltfile"""
)
_OTHER_NAMES = word_set("go.mod go.sum go.work CODEOWNERS MANIFEST.in web.config sources.list")
_DOTFILE = lazy_re.compile(
    r"""\.(?:env(?:\.[\w-]+){0,2}|[a-z_]{2,20}(?:rc|ignore)|gitattributes|gitmodules|gitconfig
    |editorconfig|htaccess|flake8|(?:bash_|z)?profile|[a-z]+-versions?)""",
    re.VERBOSE,
)
_VARIANT = lazy_re.compile(r"(?:Dockerfile|Makefile|Jenkinsfile)[.-][a-z][\w-]*")
_WITHOUT_EXTENSION = lazy_re.compile(
    r"""(?:bin|scripts)/[a-z][\w-]+|(?:gradlew|mvnw)|(?:.*/)?\.(?:ssh|kube|aws|git)/config
    |/etc/(?:hosts|fstab|crontab|sudoers|environment|ssh/sshd?_config|default/[\w-]+)""",
    re.VERBOSE,
)
_PRODUCTS = word_set(
    """node next nuxt vue react angular express nest three d3 chart ember backbone alpine solid
    moment day discord socket p5 pixi knockout meteor electron svelte gatsby remix adonis auth0
    passport highlight pdf video anime math ethers web3 tensorflow transformers hapi koa deno bun
    vanilla leaflet mermaid reveal plotly sails fastify preact"""
)
_NOT_FILES = word_set("docs.rs brew.sh bun.sh astral.sh helm.sh crt.sh llama.cpp discord.py")
_ATTRIBUTE = lazy_re.compile(
    r"""(?:self|this|cls|window|document|process|import|os|console|obj)\.(?!\w+$).*
    |(?:self|this|cls|obj|req|res|resp|r|ctx|request|response|process|express|flask|spark|db|sa
    |threading|asyncio|sync|router|history|django|pyspark|java|deno|bun|rails|c|e)
    \.(?:json|env|sql|lock|go|conf|cfg|html|css|ts|xml|properties|c|h)""",
    re.VERBOSE | re.IGNORECASE,
)
# A host, or the port that follows one.
_DOMAIN = lazy_re.compile(
    r"www\..*|localhost|[\d.]{7,}|[3-9]\d{3}|[\w.-]+\.(?:com|org|net|io|dev|br|gov|edu|co|ai|uk|de)"
)
_FOREIGN = lazy_re.compile(
    r"""(?:^|/)(?:site-packages|dist-packages|node_modules|bower_components|vendor|__pycache__
        |\.?venv|\.tox|\.pyenv|\.nvm|\.npm|\.cache|\.cargo/registry|\.rustup|\.m2|\.gradle
        |\.terraform|pkg/mod|gems|lib/python[\d.]+|python[\d.]*/lib|appdata/local/temp|te?mp)/
    |^/(?:usr/(?!(?:local/)?(?:src/app|etc|app))|lib(?:32|64)?/|s?bin/|proc/|sys/|dev/|run/|rustc/
        |nix/store/|opt/homebrew/|(?:private/)?var/(?:folders|log|cache|lib|run)/|system/|library/)
    |^[a-z]:/(?:windows|program\ files[^/]*)/
    |^internal/.*\.js$""",
    re.VERBOSE | re.IGNORECASE,
)
# `/openapi.json` is a route unless it starts where disks do.
_SERVED = word_set("json xml html htm js css txt php csv svg png jpg pdf yaml")
_DISK = lazy_re.compile(
    r"""/(?:home|Users|root|app|src|srv|opt|var|etc|usr|mnt|data|code|work|workspaces?|builds?
    |repo|project|github|go)/""",
    re.VERBOSE,
)

_CANDIDATE = lazy_re.compile(
    r"""(?<!\S)(?=\S*?(?:\.[A-Za-z]|:\\|file|bin/|scripts/|/etc/|gradlew|mvnw|CODEOWNERS))
    (?:\S++(?:[ ](?=[A-Z(][\w()]{1,30}\\))?)++""",
    re.VERBOSE,
)
_LINK = lazy_re.compile(r"(?<![\w+])(?!file:|webpack:)[a-z][a-z0-9+]{1,15}://[^\s<>|)\]\"'`]*+")
_BLOB = lazy_re.compile(
    r"https?://[^/]*git(?:hub|lab)[^/]*/(?:[^/]+/){2,8}?(?:blob|blame)/"
    r"(?:(?:feat|feature|fix|bugfix|hotfix|release|chore)/)?[^/]+/([^?#]+)"
)
_PATH = lazy_re.compile(
    r"""(?:(?<!\w)[A-Za-z]:(?=[\\/]))?
    (?:[\w.@+~$%/\\-]++|(?<=[/\\])\[{1,2}[\w.-]{1,40}\]{1,2}|(?<=[/\\])\(\w{1,40}\)(?=[/\\])
    |[ ](?:\(x86\))?)++""",
    re.VERBOSE,
)
_SCHEME = lazy_re.compile(r"file://(?:/(?=[A-Z]:))?|webpack://[\w-]{0,40}/")
_CALL = lazy_re.compile(r"\((?!\d)|=|\[")
_DIFF_HEADER = lazy_re.compile(r"(?:^|```)(?:---|\+\+\+|diff --git(?: \S+)?) $")
_NOT_OURS = lazy_re.compile(
    r"""\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|rota|route|endpoint)\ [`"']?$
    |\bat\ (?:[\w.]+/)?(?:javax?|jakarta|jdk|sun|kotlinx?|scala|android|androidx|reactor|okhttp3
        |org\.(?:springframework|apache|hibernate|junit|eclipse|gradle|postgresql|mockito)
        |com\.(?:sun|google|fasterxml|zaxxer|mysql|android)|io\.(?:netty|grpc))\.\S*$
    |(?:\bnode:|[}>])$""",
    re.VERBOSE,
)


def paths_in(text: str) -> list[str]:
    """The project files named in `text`, with forward slashes and no line numbers."""
    return first(_paths(text))


def _paths(text: str) -> Iterator[str]:
    # A log repeats its few paths thousands of times.
    known: set[str] = set()
    for word in _CANDIDATE.finditer(text):
        if word.group() not in known:
            for path in _paths_of(word):
                known.add(word.group())
                yield path


def _paths_of(word: re.Match[str]) -> Iterator[str]:
    text, start = word.string, word.start()
    for link in _LINK.finditer(text, start, word.end()):
        yield from _written_paths(text, start, link.start())
        if blob := _BLOB.match(link.group()[:_LONGEST_LINK]):
            yield from _files(unquote(blob[1]).rstrip(".,;:!"))
        start = link.end()
    if scheme := _SCHEME.search(text, start, word.end()):
        start = scheme.end()
    yield from _written_paths(text, start, word.end())


def _written_paths(text: str, start: int, end: int) -> Iterator[str]:
    for match in _PATH.finditer(text, start, end):
        path = match.group().rstrip(".-")
        if path.startswith("_") and path.endswith("_"):
            path = path.strip("_")
        files = _files(path)
        if not files or _CALL.match(text, match.end()):
            continue
        before = line_before(text, match.start())
        is_glob = (
            before.endswith("*") and path[0] in "./_" and not text.startswith("*", match.end())
        )
        if is_glob or (
            (path[0] == "/" or before.endswith(("(", ":"))) and _NOT_OURS.search(before)
        ):
            continue
        if path.startswith(("a/", "b/")) and _DIFF_HEADER.search(before):
            files = [re.sub(r"^[ab]/", "", file) for file in files]
        yield from files


def _files(written: str) -> list[str]:
    """One file or none, but for a pair such as `package.json/yarn.lock`."""
    if len(written) > _LONGEST_PATH or written.startswith("//"):
        return []
    path = re.sub(r"[\\/]+(?:\.[\\/]+)*", "/", written).removeprefix("@/").removeprefix("./")
    # Agents are pointed at a file with `@src/a.py`.
    path = path.removeprefix("@") if "/" in path else path
    parts = path.split("/")
    if len(parts) > 1 and all(_is_file(part) for part in parts):
        return parts
    return [path] if _is_file(path) else []


def _is_file(path: str) -> bool:
    folder, slash, name = path.rpartition("/")
    stem, _, extension = name.rpartition(".")
    if not (_is_file_name(name, in_folder=bool(slash)) or _WITHOUT_EXTENSION.fullmatch(path)):
        return False
    if extension == "js" and stem.lower() in _PRODUCTS:
        listed = folder[:1].isupper() or folder.removesuffix(".js") in _PRODUCTS
        if not slash or (listed and "/" not in folder):
            return False
    if not slash:
        return not (name.lower() in _NOT_FILES or _ATTRIBUTE.fullmatch(name))
    if path.startswith("/") and extension in _SERVED and not _DISK.match(path):
        return False
    return not (_FOREIGN.search(path) or _DOMAIN.fullmatch(folder.partition("/")[0]))


def _is_file_name(name: str, *, in_folder: bool) -> bool:
    if name.lower() in _WHOLE_NAMES or name in _OTHER_NAMES:
        return True
    if _DOTFILE.fullmatch(name) or _VARIANT.fullmatch(name):
        return True
    stem, _, extension = name.rpartition(".")
    if not stem or "@" in name or ".." in stem.removeprefix("[..."):
        return False
    if in_folder:
        return extension in _EXTENSIONS or extension in _EXTENSIONS_IN_A_FOLDER
    if len(extension) == 1 and len(stem.rpartition(".")[2]) == 1:
        return False
    return extension in _EXTENSIONS and stem[0] not in "$-" and any(map(str.isalpha, stem))
