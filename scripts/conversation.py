"""Records the READMEs' pictures, docs/conversation*.svg, from a real `relembra chat`.

Run it with .venv's Python, on Linux or macOS.
"""

import argparse
import io
import os
import pty
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.padding import Padding
from rich.terminal_theme import MONOKAI
from rich.text import Text

PROGRAM = Path(sys.executable).with_name("relembra")
DOCS = Path(__file__).parents[1] / "docs"
PROMPT = re.compile(r"[\w.-]+ #[\w./-]+> $")
WIDTH = 104

ENGLISH = """\
:in backend db
:as ana
How do I reach the staging database?
:as bruno
Connect to the VPN first, then use `db-c.internal` on port 6543.
:as ana
Thanks, that worked!
:in general
:as carla
hey all, how can I connect to the staging db
:in backend bug
:as ana
Checkout fails with `QueuePool limit of size 5 overflow 10 reached`.
:as kiro agent
The cause is a transaction in `shop/payment.py` that stays open during the charge.
:as ana
I moved the commit before the charge, and that fixed it.
@relembra save
:in general
:as carla
Refunds are failing with `QueuePool limit of size 10 overflow 20 reached`
"""
PORTUGUESE = """\
:in backend banco
:as ana
Como acesso o banco de staging?
:as bruno
Entra na VPN primeiro e usa o `db-c.internal` na porta 6543.
:as ana
Valeu, funcionou!
:in geral
:as carla
pessoal, alguém sabe como faço pra acessar a base de staging
:in backend bug
:as ana
O checkout está falhando com `QueuePool limit of size 5 overflow 10 reached`.
:as kiro agent
A causa é uma transação em `loja/pagamento.py` que fica aberta durante a cobrança.
:as ana
Passei o commit para antes da cobrança e resolveu.
@relembra salva isso
:in geral
:as carla
Os estornos estão dando `QueuePool limit of size 10 overflow 20 reached`
"""


def until_prompt(terminal: int) -> tuple[str, str]:
    """Return what the chat prints before its next prompt, and that prompt."""
    received = b""
    while not (prompt := PROMPT.search(text := received.decode(errors="replace"))):
        received += os.read(terminal, 4096)
    return text[: text.rfind("\n") + 1].replace("\r\n", "\n"), prompt[0]


def converse(story: str, language: str) -> Iterator[tuple[str, str, str]]:
    """Type `story` into a chat on a scratch database. Yield each prompt, line and reply."""
    with TemporaryDirectory() as scratch:
        config = Path(scratch, "config.toml")
        config.write_text(f'language = "{language}"\n')
        # None of the operator's own tokens or databases.
        ours = ("RELEMBRA_", "SLACK_", "DISCORD_", "NO_COLOR")
        env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        env |= {"RELEMBRA_CONFIG": str(config), "RELEMBRA_DATA_DIR": scratch}
        env |= {"XDG_CONFIG_HOME": scratch, "TERM": "ansi", "COLUMNS": "1000"}
        terminal, screen = pty.openpty()
        chat = subprocess.Popen([PROGRAM, "chat"], stdin=screen, stdout=screen, env=env)
        os.close(screen)
        try:
            _, prompt = until_prompt(terminal)
            for line in story.splitlines():
                os.write(terminal, f"{line}\n".encode())
                output, next_prompt = until_prompt(terminal)
                yield prompt, line, output.partition("\n")[2]
                prompt = next_prompt
        finally:
            chat.terminate()
            chat.wait()
            os.close(terminal)


def draw(story: str, language: str, picture: Path) -> None:
    console = Console(record=True, width=WIDTH, file=io.StringIO())
    for prompt, line, reply in converse(story, language):
        if not line.startswith(":"):
            console.print(Text.assemble((prompt, "yellow"), line))
        for row in map(Text.from_ansi, reply.splitlines()):
            # A long line wraps under its own indent.
            console.print(Padding.indent(row[2:], 2) if row.plain.startswith("  ") else row)
    svg = console.export_svg(title="relembra chat", theme=MONOKAI, unique_id="chat")
    # The picture should fetch no font.
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    picture.write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    draw(ENGLISH, "en", DOCS / "conversation.svg")
    draw(PORTUGUESE, "pt-BR", DOCS / "conversation.pt-BR.svg")
