"""Summaries with a given text, for tests of how they are shown."""

from memory_core import Draft, validation
from memory_core.memories import save

VETO = """**Problema**
- bia: preciso de dados de verdade pra testar o relatório de comissões na minha máquina

**Discussão**
- rafa: o seed do projeto só cria três clientes, então o relatório sai praticamente vazio
- bia: pois é, e o bug só aparece quando tem mais de mil pedidos no mesmo mês de fechamento
- rafa: ano passado alguém escreveu um gerador de pedidos, mas ficou numa branch esquecida
- bia: procurei e não compila mais desde a troca do ORM, ia levar a semana toda pra arrumar
- lucas: faz um pg_dump da réplica de prod
- marina: não. isso tem CPF de cliente. usa make db-snapshot
- rafa: aliás o almoço de sexta vai ser naquele japonês da esquina, quem vai confirma comigo
- lucas: eu vou, mas chego atrasado porque tenho a reunião de planejamento do trimestre"""

QUEUE = """**Problem**
- ana: Export jobs need a real queue. What are we putting under them?

**Decision**
- ana: We go with a jobs table in Postgres.

**Open**
- caio: I still have to write the migration.

**How it got there**
- caio: A jobs table with SKIP LOCKED would do for our volume.

**Earlier (may no longer hold)**
- bruno: Let's use Kafka, we will want replay.
- dora: No, nobody here can operate it, and it costs too much."""

# As an earlier release wrote it: the wrong line is claimed.
SARCASM = """**Problem**
- alex: we should rewrite billing in Rust

**Decision**
- tom: Yes, absolutely, let's do it.

**Afterwards**
- tom: Seriously though, billing stays in Python."""

UNDECIDED = """**Problem**
- tom: we could go with a YAML file for flags

**Discussion**
- sam: product wants to flip them without a deploy so no

**Open**
- priya: Nothing decided yet."""


ERROR = "ImportError: libpq.so.5: cannot open shared object file"


def stored_summary(ctx, content, title, **fields):
    draft = validation.checked(Draft(content, title=title, **fields))
    return save.save_all(ctx, [draft], origin="summary")[0].stored


def agree(ctx, stored):
    with ctx.write() as connection:
        save.set_inferred(ctx, connection, stored, False)


def fixed_summary(ctx, command="sudo apt install libpq5"):
    """One that has taught a fix for `ERROR`."""
    problem = f"**Problem**\n- alex: getting `{ERROR}`"
    stored = stored_summary(ctx, problem, "No libpq")
    fixed = f"{problem}\n\n**Fix**\n- priya: I ran `{command}`, that fixed it."
    with ctx.write() as connection:
        return save.overrule(ctx, connection, stored, validation.Change(content=fixed))
