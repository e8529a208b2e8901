"""How people, in Portuguese and English, talk about an error and its fix. All in folded text."""

import re

from memory_core.text import decision_cues


def _cue(*groups: str) -> re.Pattern[str]:
    return decision_cues.any_of("\n".join(groups))


_RAN = "(?:passou|rodou|subiu|buildou|compilou|conectou|instalou|abriu|carregou)"
_RUNS = "(?:runs|builds|starts|connects|compiles|loads|passes|passing|works|working)"

# The error is gone.
WORKS = _cue(
    decision_cues.FIXES.pattern,
    # What used to fail now runs.
    rf"""(?:^|(?<=e )|(?<=ai ))(?:{_RAN}|foi)(?=\W*$| aqui| agora), (?:agora|^ae+) {_RAN}
    {_RAN} (?:liso|certinho|de boa|normal|direitinho|tudo|sem erro), ^funcionando
    {_RUNS} (?:fine|ok)(?=\W*$), {_RUNS} (?:fine |ok )?(?:now|again), went through, worked
    (?:now|now it|and it) (?:works|passes|passed), ^works(?=\W*$| like| perf| great)
    (?:tests?|build|ci) pass(?:es|ed)?(?=\W*$), testes passa(?:m|ram)(?=\W*$)""",
    # All is well.
    r"""agora (?:sim|deu), agora (?:ta|esta) (?:ok|certo|\w+ndo (?:normal|certinho)), deu bom
    voltou ao normal, (?:ficou|ta|tudo) verde, verde (?:agora|de novo)
    all good(?=\W*$| now), back to normal, (?:is|are|all|went) green, green (?:now|again)""",
    # The error stopped.
    r"""(?:rodando agora|rodando|agora) sem erros?, parou de (?:dar|falhar|quebrar|cair|acontecer)
    sumiu(?=\W*$), no more errors?, (?:is|are|'s) gone, went away""",
    # That was the answer.
    r"""(?:matou|rolou)(?=\W*$), era isso(?=\W*$| m), solucion(?:ad[oa]|ei|ou)
    resolve o (?:erro|prob\w+), resolu(?:cao|tion)(?=:)
    that was it, sorted(?=\W*$), solves (?:it|this)""",
)
# An attempt did not help.
FAILS = _cue(
    decision_cues.PERSISTS.pattern,
    # The error goes on.
    r"""ainda (?:\w+ )?(?:da|dando|falha\w*|quebra\w*|acontec\w+|com (?:o )?erro), persist\w*
    (?:continua|segue) (?:\w+ndo|com o), deu ruim, piorou, not working
    still (?:\w+ )?(?:fail\w*|broken|happen\w*|get\w*|see\w*|there|crash\w*|throw\w*|not?)
    still (?:red|dies|errors|the same)""",
    # Nothing changed.
    r"""mesma (?:coisa|msg|mensagem), (?:na mesma|^igual|^same)(?=\W*$), sem sucesso
    (?:^|(?<=e ))nada(?=\W*$| ainda), nothing changed
    same (?:thing|problem|issue|result), no (?:change|difference|dice|effect|joy)""",
    # It was not that.
    r"""(?:nao|n|nem) (?:deu(?! mais)|rolou|foi|era|ajudou|mudou|adiant\w+|funciona\w*|resolve\w*)
    (?:funcionou|resolveu|deu|deu certo|rolou|foi|adiantou) nao, ja (?:tentei|fiz)
    ^(?:opa|ih|pera|ah|h+m+|ugh|wait|actually) (?:nao|no)(?=\W*$), ^nope, wasn'?t (?:it|that)
    (?:did|does|is)(?:n'?t| not) (?:\w+ )?(?:help|work|fix|solve|do|change)\w*
    already (?:tried|did), tried (?:that|it)(?=\W*$| already)""",
)
# A fix did not hold.
RETURNS = _cue(
    # The error is back.
    r"""voltou(?! (?:a funcionar|a passar|a subir|ao normal|tudo|pr[oa]|para)), regress\w+
    (?:erro|falh\w+|quebr\w+|caiu|acontec\w+|deu|dando|apareceu) (?:\w+ )?(?:de novo|novamente)
    (?:error|problem|issue|bug|it)(?:'s| is|s are) back(?! to| up), came back
    (?:fail\w+|broke\w*|happen\w+|crash\w+|error|(?:seeing|getting) (?:it|this)) again""",
    # The good news is withdrawn.
    r"""falei cedo, reabrindo, ma noticia, nao durou, alarme falso
    spoke too soon, reopening, bad news, didn't (?:last|hold), false alarm
    revert(?:ed|i|emos) (?:it|that|the fix|isso|o fix|a correcao)""",
)
# Short of saying that an attempt failed, these leave it in doubt.
SETBACK = _cue(
    r"""^(?:but|mas|so que|porem) .*(?:still|ainda|nao|not|\w+n't|fail\w*|falh\w+|erro\w*|slow)
    morreu, estourou, travou, caiu, quebrou, falhou, (?:nao|n) (?:vou|posso|da pra|tenho)
    died, dies, crashed, bl[eo]ws? up, timed out, failed, can't, cannot, won't, rather not"""
)
# It went away, and nobody fixed it.
BY_ITSELF = _cue(
    r"""sozinh[oa], do nada, nao (?:fiz|mexi em|mudei) nada, ninguem (?:mexeu|fez nada|mudou)
    nao (?:consigo|consegui) reprodu\w+, (?:can't|cannot|couldn't|could not|unable to) reprodu\w+
    (?:by|\w+ed) itself, on its own, no idea (?:why|how), didn't (?:do|touch|change) anything"""
)

# Just before a success, these deny it.
DENIES = _cue(
    r"nao, n, nem, nunca, nada, ninguem, sem, quase, not?, never, nothing, \w+n't, almost"
)
# Before a success or a failure, these make it a guess, a hope or a condition.
SUPPOSES = _cue(
    r"""se, caso, talvez, sera, deve\w*, espero, tomara, acho, achei que, pensei, quando, assim que
    ate, vai ser, precisa\w*, como, alguem
    if, maybe, perhaps, probably, might, may, should, would, could, will, \w+'ll, hope\w*, think
    thought, supposed, once, until, before, when, whether, to be, to get, how, anyone, anybody"""
)
# From here on, a sentence states nothing: it is a condition, or a question without its mark.
WONDERS = _cue(
    r"""^(?:se|caso|if), ^e ai\W*$
    ^(?:did|does|has|have|is|was) (?:it|that|this|you|the)(?= (?!and))"""
)
# Before a failure, these make it an old story.
RECALLS = _cue(
    r"""tive, tivemos, peguei, passei por, (?:pra|para) (?:quem|registrar|constar), o erro era
    had, hit, saw, for (?:anyone|the record|reference), the error was"""
)
# Around a success, these show that it is none.
BESIDE_THE_POINT = _cue(
    # It works somewhere else, did once, or does in part.
    r"""ontem, semana passada, uma vez, sempre funcionou, na minha maquina, em parte, parcialmente
    por (?:uns|alguns), local(?:mente)?(?=\W*$| mas), (?:antes|before)(?=\W*$)
    yesterday, last week, locally, on my machine, for a (?:while|bit|few), partially""",
    # It passed all along.
    r"(?:existing|current) tests, testes (?:existentes|atuais)",
    # The word has another sense: "resolvi testar", "a fixed IP".
    r"""resolv(?:i|eu|emos) \w+[aei]r, (?:a|the|with) (?:fixed|resolved), resolved to
    worked (?:on|with|fine until)""",
    # The fix is yet to come.
    r"""(?:is|was|fix:|solu\w+:) (?:not|unknown|pending|tbd|none|still|in review|coming)
    \w+: (?:nenhuma|ainda|a definir)""",
)
# The talk is of something else.
OTHER_MATTER = _cue(
    r"btw, by the way, unrelated, alias, (?:outro|mudando de) assunto",
    # It never failed for this speaker.
    r"aqui (?:\w+ )?funciona\w*, aqui \w+ normal",
    # What was fixed has a name, and it is not "the error".
    r"(?:fixed|solved|resolv\w+|corrig\w+|consert\w+|arrumei) (?:the|that|an?|my|os?|as|aquel\w+)"
    r" (?!(?:error?|issue|problema?|bug)(?:\W*$| by| com| \w+ndo)|build|by|for|one)\w+",
)
# Under a summary's "Fix" heading: there is none.
UNKNOWN = _cue(r"^\W*(?:nenhuma?|nao|sem|investiga\w+|none|unknown|not?|nothing)")

# "Fixed by", and what follows is how.
EXPLAINS = _cue(
    r"""(?:resolv|corrig|consert)\w+(?: isso| aqui)? (?:com|\w+ndo), era so, bastou
    (?:solucao|correcao)(?: e| foi|:), (?:fix|solution|workaround)(?: is| was|:)
    (?:fixed|solved|resolved)(?: it| this| that)? (?:by|with|via)"""
)
_AR_VERBS = """rod us troc troqu mud alter ajust aument atualiz instal reinici restart limp apag
    apagu delet adicion coloc coloqu bot tir set configur export habilit ativ lig liber cri ger
    renov rotacion fix pin baix mat derrub renome copi aplic apliqu apont build edit coment import
    conect logu? pass volt trav escal execut""".split()
_ER_IR_VERBS = "remov revert mov defin diminu reduz inclu exclu substitu sub abr corrig".split()
_ENGLISH_VERBS = """run us chang switch bump increas rais lower reduc upgrad downgrad updat install
    boot clear clean delet remov add set export enabl disabl pin creat generat renew rotat kill stop
    start renam mov cop[yi] appl[yi] point rebuild revert roll replac edit wrap pass put grant allow
    drop prun flush turn swap import reload configur split rebas mount free wip purg connect
    """.split()
# Something was changed, or is to be.
CHANGES = _cue(
    # Regular verbs, as advice or as a report.
    rf"""(?:re|des)?(?:{"|".join(_AR_VERBS)})(?:a|e|ar|ei|amos|ando)
    (?:{"|".join(_ER_IR_VERBS)})(?:[aei]|[ei]r|[ei]mos|[ei]ndo)
    (?:re_?|un)?(?:{"|".join(_ENGLISH_VERBS)})(?:e|[npt]?ed|[npt]?ing)?""",
    # Irregular ones.
    r"""sobe, poe, pus, (?:re)?(?:faz|fiz|fazer|fazendo) (?:o|um|a), (?:da|dei) um
    deixa (?:em|como|o|a), tent[ae], experimenta, try, (?:re)?ran, rebuilt""",
    # What was lacking, or is better.
    r"""falt(?:a|ava|ou|ando), (?:tem|tive) que, precisa, (?:em|ao in)ve[sz] d\w+
    was missing, had to, (?:you|it) needs?, make sure, instead""",
)
# What looks like a verb of change here is a noun, or is refused: "the export", "I never ran".
NOT_DONE = _cue(r"(?:the|an?|my|than|i (?:don'?t|never|can't)|nao (?:vou|posso)) \w+")
# Finding out, which changes nothing yet.
LOOKS_INTO = _cue(
    r"""me (?:fala|diz), mand[ae], cola, mostra, qual, quais, o que, onde
    tell me, paste, send, share, show, what, which, where, output
    ^(?:i'm|i am|we're|we are|to|estou|tamo|estamos) (?:using|running|on|usando|rodando)
    (?:vou|deixa eu) (?:testar|tentar|ver)
    ^(?:\w+\W+)?(?:let me|i'll|will|gonna) (?:try|test|check)"""
)
# Left for later.
PLANS = _cue(
    r"""vou, vamos, amanha, depois a gente, ainda (?:falta|precisa\w*)
    i'll, we'll, will, should, let's, tomorrow, still needs?"""
)
# What to do should it fail again, which is not what fixed it.
IF_IT_RETURNS = _cue(r"(?:se|caso) (?:\w+ )?(?:voltar|volte|der erro), if it (?:comes back|fails)")
# Why it happened.
CAUSE = _cue(
    decision_cues.CAUSES.pattern,
    r"""^(?:\w+\W+)?era (?:o|a|um|uma|que), (?:e|foi) porque, isso e (?:o|a|que|quando), cause:
    it was (?:the|an?), (?:that's|it's|happens|is) because, (?:that|this|it) means""",
)
# A further step of the advice before.
FOLLOWS_ON = _cue(
    decision_cues.ADDS.pattern, r"^(?:ah\W+)?(?:depois|e|ai|ou|then|after that|or|oh and)"
)
# One error has given way to another.
MOVES_ON = _cue(r"agora, mudou, (?:outro|novo) erro, now, (?:different|another|new) (?:error|one)")
# Every open error at once.
ALL = _cue(r"os dois, ambos, os tres, todos os erros, both, all (?:three|of them|the errors)")

# Words of any thread about an error, which say nothing of this one.
IDLE = frozenset(
    """error erro errors exception failed fatal file line found cannot code now agora works worked
    thanks obrigado try tenta run roda again novo test tests teste testes build ci deploy too
    aqui vez minutos sec min""".split()
)
# Spelt out before any phrase is looked for.
SHORTHAND = {
    "msm": "mesmo",
    "nd": "nada",
    "dnv": "de novo",
    "agr": "agora",
    "ss": "sim",
    "doesnt": "doesn't",
    "didnt": "didn't",
    "thats": "that's",
}
