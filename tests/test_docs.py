import re

import pytest
from markdown_it import MarkdownIt

from bot.commands.catalogue import COMMANDS
from memory_core.settings import RULES
from scripts import reference
from tests.support.paths import ROOT

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return page.read_text(encoding="utf-8")


def tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def anchors(page):
    """The ids that GitHub gives to a page's headings."""
    parsed = tokens(page)
    headings = [parsed[n + 1] for n, token in enumerate(parsed) if token.type == "heading_open"]
    titles = ["".join(part.content for part in heading.children) for heading in headings]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def relative_links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [token.attrGet("href") or token.attrGet("src") for token in inline]
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


@pytest.mark.parametrize("readme", ["README.md", "README.pt-BR.md"])
def test_the_readme_leads_to_every_page(readme):
    linked = {ROOT / link for link in relative_links(ROOT / readme)}

    assert set(DOCS.glob("*.md")) - linked == set()


def test_the_config_and_deployment_files_name_pages_that_exist():
    files = [ROOT / name for name in ("config.example.toml", "compose.yaml", "Dockerfile")]
    text = "".join(map(read, [*files, *(ROOT / "deploy").iterdir()]))

    assert [
        name for name in re.findall(r"docs/[\w-]+\.md", text) if not (ROOT / name).exists()
    ] == []


def test_the_generated_references_are_current():
    stale = [page.name for page in PAGES if reference.regenerated(read(page)) != read(page)]

    assert not stale, f"Stale: {', '.join(stale)}. Run `.venv/bin/python scripts/reference.py`."


def test_each_generated_reference_is_on_one_page():
    placed = [block[2] for page in PAGES for block in reference.BLOCK.finditer(read(page))]

    assert sorted(placed) == sorted(reference.SECTIONS)


def test_the_manual_covers_every_command_and_setting():
    commands, settings = read(DOCS / "chat.md"), read(DOCS / "admin.md")

    assert [spec.name for spec in COMMANDS if f"`/memory-{spec.name}" not in commands] == []
    assert [name for name in RULES if f"`{name}`" not in settings] == []
