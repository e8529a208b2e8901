"""What an admin does by hand to prove the bot on a live platform, which no test reaches."""

from collections.abc import Iterator

from adapters.cli.platforms import Entry, Step

STEPS = (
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


def lines(platform: Entry, prefix: str) -> Iterator[str]:
    yield ""
    yield f"Prove it on {platform.title} in five minutes. Run `relembra serve`, and go as an admin"
    yield f"to {platform.checklist_place}."
    for number, step in enumerate((*platform.checklist, *STEPS), 1):
        yield f"{number:>4}. {step.do}\n      → {step.expect}".replace("/memory-", f"/{prefix}-")
