"""Whatever a reply holds, each platform takes it, and it notifies no one."""

import re
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from adapters.discord import content as discord_content
from adapters.discord import render as discord_render
from adapters.markdown import pieces
from adapters.slack import mrkdwn
from adapters.slack import render as slack_render
from adapters.slack.content import words_of
from adapters.web.console import markup
from bot.replies import Button, Card, Link, Reply
from memory_core.text import inline_markdown
from memory_core.validation import MAX_QUERY, MAX_TITLE
from tests.hostile.strategies import long_texts, texts
from tests.support import discord_limits, discord_markdown, slack_limits

# As `drafts` lets a permalink through.
links = long_texts(480).map(
    lambda path: Link("Source", "https://a.example/" + re.sub(r"[\s<>|]", "", path))
)
cards = st.builds(
    Card,
    title=long_texts(MAX_TITLE).map("#1 · {}".format),
    excerpt=long_texts(600),
    body=st.just("") | long_texts(30_000),
    footer=long_texts(1000),
    links=st.lists(links, max_size=2).map(tuple),
)
replies = st.builds(
    Reply,
    text=long_texts(MAX_QUERY).map("Found {}".format),
    cards=st.lists(cards, max_size=3).map(tuple),
    note=long_texts(1000),
    buttons=st.tuples(st.builds(Button, long_texts(200).map("Open {}".format), st.just("open:1"))),
)
leaves = st.fixed_dictionaries(
    {"type": st.sampled_from(["text", "mrkdwn", "plain_text", "link", "user", "broadcast"])},
    optional={"text": texts(), "url": texts(), "style": st.just({"code": True})},
)
CONTAINERS = "section context rich_text rich_text_section rich_text_list rich_text_preformatted"
blocks = st.recursive(
    leaves,
    lambda inner: st.fixed_dictionaries(
        {"type": st.sampled_from(CONTAINERS.split()), "elements": st.lists(inner, max_size=3)}
    ),
    max_leaves=6,
)


@given(replies, st.integers(1, 5))
def test_slack_takes_any_reply(reply, most):
    messages = slack_render.messages(reply, most=most)

    assert 1 <= len(messages) <= most
    for message in messages:
        assert message["blocks"]
        assert slack_limits.problems(message) == []


@given(replies, st.integers(1, 5))
def test_discord_takes_any_reply(reply, most):
    pages = discord_render.pages(reply, most=most)

    assert 1 <= len(pages) <= most
    for page in pages:
        sent = {
            "content": page.content,
            "embeds": [embed.to_dict() for embed in page.embeds],
            "components": page.view.to_components() if page.view else [],
            # The client's own setting, which the platform tests check.
            "allowed_mentions": {"parse": []},
        }
        assert discord_limits.problems(sent) == []
        prose = (words for kind, words in discord_markdown.read(page.content) if kind == "text")
        assert not re.search("@(everyone|here)", "".join(prose))


@given(long_texts(2000), st.integers(40, 300))
def test_pieces_fit_and_lose_no_word(text, limit):
    whole = list(inline_markdown.of_plain(text))
    cut = [[span.text for span in piece] for piece in pieces(whole, limit, lambda s: len(s.text))]

    assert all(len("".join(piece)) <= limit for piece in cut)
    assert "".join(map("".join, cut)) == "".join(span.text for span in whole)


@given(texts())
def test_slacks_entities_decode_to_what_was_typed(text):
    assert mrkdwn.to_markdown(mrkdwn.escape(text), str) == text


@given(texts(), st.lists(blocks, max_size=3), st.booleans())
def test_any_slack_message_is_read_and_can_be_said_back_without_a_ping(text, laid_out, keep_ids):
    raw = {"bot_id": "B1", "text": text, "blocks": laid_out, "attachments": [{"blocks": laid_out}]}
    read = mrkdwn.to_markdown(words_of(raw), lambda _: "<!channel>", keep_ids=keep_ids)
    (said,) = slack_render.messages(Reply(read, cards=(Card(body=read),), note=read), most=1)
    assert slack_limits.problems(said) == []


@given(texts("<@", "<#", "12", "<@12>"), texts())
def test_any_discord_message_is_read_with_its_mentions_as_names(text, name):
    assert discord_content.decode(f"{text} <@7>", lambda _: "ana").endswith("@ana")
    picked = discord_content.decode("<@7>", lambda _: name, keep_ids=True)
    assert (picked.count("<"), picked.count(">")) == (1, 1)


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@given(texts(most=20))
def test_the_console_runs_and_loads_nothing(text):
    for tag, attributes in Tags(markup.rendered(text)).found:
        assert tag not in ("script", "img", "style", "iframe", "form", "svg", "h1")
        assert attributes.keys() <= {"href", "rel", "start"}
        assert re.match("(?i)https?://", attributes.get("href", "https://"))
    assert all(found == ("code", {}) for found in Tags(markup.with_code(text)).found)


def test_control_characters_do_not_overfill_a_slack_message():
    reply = Reply("Found " + "\x1b" * 3000, cards=(Card(body="a" + "\x1b" * 3000),))
    for message in slack_render.messages(reply, most=5):
        assert message["blocks"]
        assert slack_limits.problems(message) == []
