"""An export's blocks and shared messages."""

from tests.support.chat_exports import entry, imported, slack_export, ts
from tests.support.slack_blocks import plain, table

DECISION = "Decided: the ledger moves to Postgres"


def share(channel, text):
    link = f"https://a.slack.com/archives/{channel}/p{ts(0).replace('.', '')}"
    return {"is_share": True, "from_url": link, "channel_id": channel, "text": text}


def test_blocks_are_read_and_a_shared_message_stays_its_authors(chat, tmp_path):
    card = {"type": "card", "title": plain("Outage"), "body": plain("A certificate had expired")}
    pasted = {"blocks": [table(["User", "Password"], ["app", "Xk29pLq77zR4"])]}
    public, private = share("CGENERAL", DECISION), share("GPAY", "Raises land in March")
    said = [
        entry(0, DECISION, "UBRUNO"),
        entry(1, "Report", "UKIRO", bot_id="B1", blocks=[card]),
        entry(2, "", attachments=[pasted]),
        entry(3, "This settles the reports", attachments=[public, private]),
    ]

    imported(chat.ctx, slack_export(tmp_path / "export", {"general": said}))

    assert {(memory.source_agent, memory.content) for memory in chat.ws.list()} == {
        ("bruno", DECISION),
        ("kiro", "Outage\nA certificate had expired"),
        ("Ana Lima", "| User | Password |\n| --- | --- |\n| app | [redacted] |"),
        ("Ana Lima", f"This settles the reports\n\n{public['from_url']}"),
    }
