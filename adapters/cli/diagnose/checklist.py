"""What an admin does by hand to prove the bot on live Slack or Discord, which no test reaches."""

from collections.abc import Iterator
from typing import NamedTuple

from memory_core.config import Config

PLATFORMS = ("Slack", "Discord")


class Step(NamedTuple):
    """In both texts, `/memory-` stands for the configured prefix."""

    do: str
    expect: str
    on: tuple[str, ...] = PLATFORMS


STEPS = (
    Step("Type `/invite @relembra`.", "The bot says what it keeps.", ("Slack",)),
    Step("Type `/memory-` and wait.", "Discord offers the bot's commands.", ("Discord",)),
    Step(
        "Send `/memory-save The quince server is on floor two`.",
        "You alone see the new memory's number.",
    ),
    Step(
        "Send `/memory-search quince`. Press Open, then Edit; add `@here` to the text, and save.",
        "A form opens, and the bot confirms the change.",
    ),
    Step(
        "Post `@relembra where is the quince server?`, picking the bot from the list.",
        "All can read the answer, and its `@here` notifies nobody.",
    ),
    Step(
        "Post `Which cache do we take?`, reply `Let's go with Redis` in its thread, and react to "
        "that with 🧠.",
        "A summary appears in the thread.",
    ),
    Step(
        "On the same reply, choose the Save to memory shortcut from the message's menu.",
        "You alone are told that the thread has a summary.",
    ),
    Step(
        "Have another bot or a webhook post `The medlar job now runs at noon on the second "
        "worker`. After 10 seconds, send `/memory-search medlar`. Delete the post, and search "
        "again.",
        "It is found the first time only.",
    ),
    Step(
        "Have a colleague who is not in this channel send `/memory-search quince` in another.",
        "They find nothing.",
    ),
    Step("Restart `relembra serve`, and press Open on the bot's public answer.", "It opens."),
    Step(
        "Send `/memory-admin erase #CHANNEL`, picking this channel from the list, and confirm.",
        "The test's memories are gone.",
    ),
)


def configured(config: Config) -> list[str]:
    tokens = (config.slack_bot_token, config.discord_token)
    return [name for name, token in zip(PLATFORMS, tokens, strict=True) if token]


def lines(platform: str, prefix: str) -> Iterator[str]:
    yield ""
    yield f"Prove it on {platform} in five minutes. Run `relembra serve`, and go as an admin to a"
    yield "new private channel" + (" that the bot can view." if platform == "Discord" else ".")
    steps = (step for step in STEPS if platform in step.on)
    for number, step in enumerate(steps, 1):
        yield f"{number:>4}. {step.do}\n      → {step.expect}".replace("/memory-", f"/{prefix}-")
