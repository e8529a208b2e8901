"""Takes a thinking model's reasoning out of its reply, where the server has left it in."""

import re

_NAME = r"(?:\w{1,10}:)?(?:think|thinking|thought|reasoning)"
# After the tags of most models come those of Mistral's, Gemma's and gpt-oss.
_OPEN = rf"(?:<{_NAME}>|\[THINK\]|<\|channel>|<\|channel\|>analysis)"
_CLOSE = rf"(?:</{_NAME}>|\[/THINK\]|<channel\|>|<\|channel\|>final.{{0,40}}?<\|message\|>)"
_BLOCK = re.compile(rf"{_OPEN}.*?(?:{_CLOSE}|\Z)", re.DOTALL)
_TAG = re.compile(f"{_OPEN}|{_CLOSE}")
_CLOSE_AT_LINE_END = re.compile(rf"{_CLOSE}(?=\r?\n)")


def split(reply: str, prompt: str) -> tuple[str, bool]:
    """Return the answer, and whether reasoning came with it.

    A tag that is never closed holds reasoning to the end. One that is never opened was opened by
    the chat template, so it holds all that comes before.
    """
    reply = reply.strip()
    if not _TAG.search(prompt.replace("\\u003c", "<")):
        answer = re.split(_CLOSE, _BLOCK.sub("", reply))[-1]
    # The team is talking about these tags, so the answer may quote them.
    elif end := _CLOSE_AT_LINE_END.search(reply) or _BLOCK.match(reply):
        answer = reply[end.end() :]
    else:
        answer = reply
    return answer.strip(), _TAG.sub("", answer).strip() != _TAG.sub("", reply).strip()
