"""Makes docs/console.png from the demo's story. It needs .venv's Python, and Chromium."""

import argparse
import os
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

PROGRAM = Path(sys.executable).with_name("relembra")
PICTURE = Path(__file__).parents[1] / "docs" / "console.png"


def play() -> str:
    """Return the sign-in link of the demo's Ana."""
    story = files("adapters.terminal").joinpath("demo", "en.txt").read_text(encoding="utf-8")
    lines = [line for line in story.splitlines() if not line.startswith(("# ", "..."))]
    typed = "\n".join([*lines, ":as ana", "/memory-get 5", "/memory-get 8", "/memory-console"])
    said = subprocess.run(
        [PROGRAM, "chat"], input=typed, capture_output=True, text=True, check=True
    )
    return next(word for word in said.stdout.split() if "/sign-in?" in word)


def shoot(link: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 780}, locale="en-US")
        page.goto(link)
        page.click("main button")
        page.wait_for_url("**/")
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with TemporaryDirectory() as scratch:
        config = Path(scratch, "config.toml")
        config.write_text('language = "en"\n')
        # None of the operator's own tokens or databases.
        for name in [*os.environ]:
            if name.startswith(("RELEMBRA_", "SLACK_", "DISCORD_")):
                del os.environ[name]
        os.environ.update(RELEMBRA_CONFIG=str(config), RELEMBRA_DATA_DIR=scratch)
        serve = [PROGRAM, "serve", "--port", "0"]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
            try:
                next(line for line in server.stderr or () if "The console is at" in line)
                shoot(play())
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
