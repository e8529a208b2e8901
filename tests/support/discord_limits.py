"""What Discord refuses in a message, beyond its OpenAPI file, and what would make it notify."""


def problems(message):
    embeds = message.get("embeds") or []
    rows = message.get("components") or ()
    buttons = [one for row in rows for one in row["components"]]
    ids = [button["custom_id"] for button in buttons]
    lengths = [
        len(f"{e.get('title', '')}{e.get('description', '')}{e.get('footer', {}).get('text', '')}")
        for e in embeds
    ]
    checks = {
        "the content is too long": len(message.get("content") or "") > 2000,
        "the message is empty": not (message.get("content") or embeds),
        "the embeds are too long": len(embeds) > 10 or sum(lengths) > 6000,
        "an embed is empty": 0 in lengths,
        "a title is too long": any(len(embed.get("title", "")) > 256 for embed in embeds),
        "a description is too long": any(len(e.get("description", "")) > 4096 for e in embeds),
        "there are too many rows": len(rows) > 5,
        "a row is empty or too long": any(not 0 < len(row["components"]) <= 5 for row in rows),
        "two buttons share an id": len(set(ids)) < len(ids),
        "a button is too long": any(
            len(b["custom_id"]) > 100 or len(b["label"]) > 80 for b in buttons
        ),
        "it could notify someone": message.get("allowed_mentions", {}).get("parse") != [],
    }
    return [problem for problem, found in checks.items() if found]
