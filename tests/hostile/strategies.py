"""Text that is dense with whatever some parser gives a meaning to."""

from hypothesis import strategies as st

PINGS = ("<!channel>", "<!here|here>", "<!subteam^S1>", "<@U1>", "@everyone", "@here", "<@&12>")
MARKUP = (
    *"\n\t *_~`#>-|<[]()&\\:!",
    *("```", "```py\n", "**", "\n# ", "\n- ", "\n> ", "&lt;", "&amp;", "](", "![", "-# ", "1. "),
    *(
        "https://a.example/b",
        "[a](https://a.example)",
        "[a](javascript:b)",
        "<https://a.example|b>",
    ),
    *("<#C1|a>", "<#12>", "<@!12>", "<a:b:12>", "<script>", "<img src=a onerror=b>", "|a|\n|-|\n"),
    *PINGS,
)
# Letters and digits that change their length or their kind when folded, and characters that hide.
ODD = (*"İıſẞßŉǅﬃﷺ²①٣１½\u0301\u200b\u202e\u2028\x85\x1c\xa0\0\x1b\r\ufeff🧠中", "9" * 5000)


def texts(*pieces, most=12):
    piece = st.sampled_from(pieces or MARKUP) | st.sampled_from(MARKUP) | st.sampled_from(ODD)
    return st.lists(piece | st.text(max_size=4), max_size=most).map("".join)


def long_texts(limit):
    """A short text, or one repeated until it has `limit` characters."""
    short = texts("word ", "a").map(lambda text: text[:limit])
    return short | short.map(lambda text: (text * limit if len(text) < 99 else text)[:limit])
