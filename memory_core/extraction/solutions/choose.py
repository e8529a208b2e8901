"""Which remarks tell the fix, given the message that closes an error and the talk before it."""

from collections.abc import Sequence

from memory_core.extraction.solutions import phrases
from memory_core.extraction.solutions.remarks import Remark, by_message, content_of

# "Thanks Sam, the pods are up" has this many words of its own, and explains nothing.
_FEW_WORDS = 3


def recognised(closing: Sequence[Remark], earlier: Sequence[Remark]) -> list[Remark]:
    """The change that the closing message tells of, or the advice that it answers, or the cause."""
    advice = [steps for message in by_message(earlier) if (steps := _steps(message))]
    said = content_of(closing)
    echoed = [steps for steps in advice if said & content_of(steps)]
    if told := _steps(closing):
        # "Restarted it and it worked" leaves it to the advice to say what, and how.
        return [*echoed[-1], *told] if echoed and len(said) <= _FEW_WORDS else told
    if echoed and echoed[-1] is not advice[-1]:
        return echoed[-1]
    steps = advice.pop() if advice else [one for one in (*earlier, *closing) if one.is_cause][-1:]
    while advice and steps[0].says(phrases.FOLLOWS_ON):
        steps = advice.pop() + steps
    return steps


def likeliest(closing: Sequence[Remark], earlier: Sequence[Remark]) -> list[Remark]:
    """With no change recognised: the closing message if it says much, else the last that does.

    Failing both, even a bare "solved" is worth keeping, for the link to its thread.
    """
    told = [one for one in closing if one.works or is_statement(one)]
    if len(content_of(told)) > _FEW_WORDS:
        return told
    statements = by_message(filter(is_statement, earlier))
    return statements[-1] if statements else told


def is_statement(remark: Remark) -> bool:
    """Tell whether a remark says something of the matter: no question, error, plan or aside."""
    if remark.errors or remark.sentence.asks or len(remark.content) < 2:
        return False
    return not remark.says(phrases.PLANS, phrases.OTHER_MATTER, phrases.IF_IT_RETURNS)


def _steps(message: Sequence[Remark]) -> list[Remark]:
    """A message's changes, with the code and the lists that they introduce."""
    steps: list[Remark] = []
    introduced = False
    for remark in message:
        belongs = introduced or (steps and remark.sentence.text.startswith("`"))
        if remark.changes or (belongs and not remark.errors):
            steps.append(remark)
            introduced = introduced or remark.sentence.text.endswith(":")
    return steps
