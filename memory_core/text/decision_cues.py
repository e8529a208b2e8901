"""Phrases that make or reverse a decision, in Portuguese and English. All in folded text."""

import re


def any_of(alternatives: str) -> re.Pattern[str]:
    """Alternatives are separated by commas or line breaks."""
    joined = "|".join(part.strip() for part in re.split(r", |,?\n", alternatives) if part.strip())
    return re.compile(rf"(?<![\w'])(?:{joined})(?![\w'])")


DECIDES = any_of(
    r"""^(?:\w+\W+){0,2}(?:fechou|fechado|fechadissimo)(?=\W*$|\s*[,:!—-]| (?:com|em|no|na|entao))
    fechamos, fechando com, decidid[oa], decidi(?:mos|u|ram)?, decisao(?: final)?(?=:| e | foi)
    definid[oa](?=:| que| entao), definimos, combinado, combinamos, acordado, martelo
    (?:vamos|vamo|bora|vou|vai|iremos) (?:de|com|usar|adotar|manter|seguir|ficar|ir (?:de|com))
    (?:vamos|vamo|bora) (?:migrar|trocar|mudar|deixar|fazer|subir|adiar|tirar|remover|cortar)
    ficamos (?:com|no|na|em), fica (?:com|pra|para|valendo|sendo|assim), ficou (?:pra|para|assim)
    ^(?:\w+\W+){0,2}fica(?: (?:o|a|no|na|em))?, entao (?:fica|vai|e|sera|mantem|usa|segue)
    (?:fica|vai|usa|mantem|segue)(?= .{1,40} mesmo), segue com, seguimos, mantemos, mantem (?:o|a)
    optamos, escolhemos, aprovad[oa], a gente (?:vai|usa|fica|segue|mantem)
    ^(?:\w+\W+){0,2}(?:muda|troca|passa|sobe|baixa|adia|joga) (?:pra|pro|para|por)
    (?<=,\s)(?:bora|fechado|fechou|partiu)(?=\W*$)
    ^(?:ok\W+)?(?:switch|change|move|bump) (?:it )?to
    ^(?:\w+,\s)?vai ser(?! (?:dificil|complicad|ruim|caro|uma?\b|muito|bem|mais|preciso|necess))
    (?:vcs|voces) (?:venceram|ganharam)
    nao se fala mais nisso, ponto final, e pronto, ganhou(?=\W*$), venceu(?=\W*$), wins(?=\W*$)
    decided, decision(?=:| is), final (?:answer|call|decision), agreed, settled, approved
    (?:let's|lets|we'll|we will|i'll|we're going to) (?:go|use|keep|stick|switch|ship|move|do|stay)
    (?:going|go|sticking|stick|staying|stay) with, we(?:'re| are) (?:using|keeping|switching|moving)
    we (?:chose|picked|keep), ^(?:ok\W+)?(?!yes|no|yeah|sure|what|there)\S+ it is(?=\W*$| then)"""
)
# "Postgres então", "Tuesday then": a name and little else.
SETTLES = re.compile(
    r"^(?:\S+ ){1,6}(?:entao|mesmo|then)\W*$|^entao,? (?:\S+ ?){1,4}$|^(?:\w+ ){1,3}entao, "
)
REVERSES = any_of(
    r"""esquece(?:m|ram)?(?! de), mudanca de planos?, mudei de ideia, mudamos de ideia
    pensando (?:bem|melhor)
    volt(?:a|ar|amos|ando|o|ei) (?:atras|pr[oa]|para|ao), desist\w+, descart\w+, ^cancela, abort[ae]
    deixa (?:pra la|quieto), retiro o que, melhor nao, nao (?:vai|vamos) (?:dar|rolar|mais)
    nao rola
    (?:em|ao in)ve[sz] d\w+, no lugar d\w+, corrigindo, ^correcao(?=:), ^na (?:verdade|real)
    ignor[ae]m?
    ^ops(?=,), digitei errado, quis dizer, i meant
    scratch that, never ?mind, change of plans?, changed? (?:my|our) minds?, on second thoughts?
    (?:go|going|switch|switching|revert|reverting|move|moving) back, back to, forget (?!to)\w+
    instead
    ^actually, ^correction(?=:), disregard, won't work, is off the table"""
)
PROPOSES = any_of(
    r"""que tal, e se, sugiro, sugestao, proponho, proposta, recomendo, podemos, poderia\w*
    podia\w*, da pra, melhor, prefiro, por mim, voto, eu iria, eu usaria, alternativa, opcao
    acho que, how about, what about, what if, i (?:suggest|propose|recommend|vote), proposal
    we (?:could|should|can), (?:should|shall|can) we, i'd (?:go|use|rather|prefer)"""
)
ADVISES = any_of(r"tenta\w*, roda, experimenta, try, run, you (?:can|could|should|need)")
HEDGES = any_of(
    r"""^se, ^caso, talvez, sera que, nao sei se, (?:falta|precisa\w*|temos que|tem que) decidir
    (?:nao|nada|ninguem) (?:\w+ )?(?:decid|defin|fech|combin|aprov)\w+, ainda nao
    should be fixed, deve resolver
    (?:ve|ver|vemos|decide|decidir|avalia|avaliar|sei) se, whether, see if
    ^if, maybe, perhaps, might, not sure
    (?:not|haven't|nothing) (?:\w+ )?(?:decided|agreed|settled)"""
)
NEGATES = any_of(
    r"""nao, nem, sem, caro, cara, lento, inviavel, problema, quebr\w+, falh\w+, estour\w+, vet\w+
    not, no, never, \w+n't, too \w+, expensive, slow, broke\w*, fail\w*, lacks?"""
)
FIXES = any_of(
    r"""resolv(?:ido|ida|eu|i|emos), corrig(?:i|ido|ida|iu|imos), consert(?:ei|ado|ou), arrumei
    funcionou, deu certo, (?:voltou a|agora|ja|ta|esta) funciona\w*, agora (?:foi|vai|passa\w*)
    solucao(?: e| foi|:), (?:a )?correcao (?:e|foi), normalizou, sumiu o erro, erro sumiu
    fixed, fixes (?:it|this|the), solved, resolved
    (?:the )?(?:fix|solution|workaround)(?: is| was|:)
    (?:that|it|this) (?:worked|did it), (?:that|it|this) works(?=[.!]|$), works now, working now
    did the trick"""
)
PERSISTS = any_of(
    r"""(?:resolveu|adiantou|funcionou|mudou) nada, nao (?:resolveu|adiantou|funcionou), ^continua
    continua (?:igual|dando|falhando|\d+), mesmo erro, voltou o erro, same error, no luck
    still (?:fails|failing|broken|happens), did(?:n't| not) (?:help|work|fix)
    not (?:fixed|solved)"""
)
CAUSES = any_of(
    r"""causa(?: raiz)? (?:e|era|foi|d[oa]), causa(?: raiz)?(?=:)
    o (?:problema|motivo|culpado) (?:e|era|foi|esta\w*)
    achei(?: o| a|(?=:)), encontrei, descobri, acontece porque
    root cause, cause (?:is|was|of), caused by, culprit, the (?:problem|issue|reason|bug) (?:is|was)
    found (?:it|the), turns out"""
)
TROUBLES = any_of(
    r"""erro\w*, falh\w+, bug, problema\w*, quebr\w+, lent\w+, caiu, caindo, trav\w+, timeout\w*
    precis\w+, nao (?:\w+ )?(?:funciona|consigo|sobe|abre), fail\w*, problem\w*, broke\w*, slow
    crash\w*, can't, cannot, won't, doesn't, need\w*, issue"""
)
LEAVES_OPEN = any_of(
    r"""(?:ainda |so |fica )falta\w*, ^falta\w*, pendente\w*, pendencia\w*, em aberto, a definir
    proximos? passos?, ainda (?:precisa\w*|temos que|tem que)
    (?:amanha|depois) (?:eu )?(?:vejo|faco)
    still (?:need|have|open|to)\w*, todo(?=:), pending, open question, next steps?, follow[- ]up
    tbd"""
)
ADDS = any_of(
    r"^e(?= (?!se )), tambem, alem disso, outra coisa, ^sobre, ^quanto a\w*, ^and, also, as for"
)
OBJECTS = any_of(r"^mas, ^so que, ^porem, ^but, ^however, ^except")
CONCEDES = any_of(
    r"""verdade(?=\W*$), tem razao, bem lembrado, faz sentido, nao tinha (?:visto|pensado)
    esqueci disso
    putz, vish, eita, good (?:point|catch), you're right, fair(?: enough| point)?(?=\W*$), ^true
    oops"""
)
REFUSES = any_of(
    r"^(?:nao|n|nope|no|nah|discordo|negativo)(?=\W*$|[,.!]), nao (?:concordo|acho|da), disagree"
)
PLEASANTRIES = any_of(
    r"""obrigad[oa]s?, agradeco, valeu, vlw, desculp\w+, foi mal, perdao, espero, parabens
    thanks?, sorry, apolog\w+, excuse, appreciate, hope, hopefully, congrat\w+"""
)
