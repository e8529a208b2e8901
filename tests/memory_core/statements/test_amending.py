import pytest

from memory_core.conversation import intents
from memory_core.conversation.intents import Intent
from memory_core.statements.amending import amended


@pytest.mark.parametrize(
    ("content", "said", "corrected"),
    [
        ("Logs are kept for 30 days.", "wrong, it's 45 days", "Logs are kept for 45 days."),
        ("Logs are kept for 30 days.", "no, it's 2 weeks", None),
        ("Use 5432, or 6432 for the pool", "it's 6543, not 6432", "Use 5432, or 6543 for the pool"),
        ("Use 5432, or 6432 for the pool", "no, it's 6543", None),
        ("O almoço é na sexta", "tá errado, agora é na quinta", "O almoço é na quinta"),
        ("Billing is run by Ana on db-c", "no, it's Maria", "Billing is run by Maria on db-c"),
        ("We deploy on Fridays", "no, never deploy on Fridays", "Never deploy on Fridays"),
        ("The cache is on Redis", "wrong, it's not Memcached", None),
        ("The cache is on Redis", "no, ask Maria about the rollout", None),
        ("Ask Bo. Staging is slow.", "actually staging is fast", "Ask Bo. Staging is fast."),
    ],
)
def test_a_correction_is_worked_in_only_where_it_is_plain(content, said, corrected):
    assert amended(content, intents.statement(said, Intent.CORRECTION)) == corrected
