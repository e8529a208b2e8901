"""Words that say nothing of a text's subject, without their accents."""

import re

ENGLISH = frozenset(
    """a about after again all also am an and any are as at be because been before being between
    both but by can could d did didn do does doesn doing don during each few for from further had
    has have having he her here hers him his how i if in into is isn it its itself just ll m me
    more most my no nor not now of off on once only or other our ours out over own re s same she
    should so some such t than that the their theirs them then there these they this those through
    to too until up us ve very was wasn we were what when where which while who whom why will with
    would you your yours""".split()
)

PORTUGUESE = frozenset(
    """a ai ainda algum alguma alguem ao aos aquela aquelas aquele aqueles aqui aquilo as ate cada
    com como da das de dela delas dele deles depois dessa desse desta deste disso do dos e eh ela
    elas ele eles em entao entre era eram essa essas esse esses esta estao estas estava este estes
    estou eu foi foram gente ha isso isto ja la lhe mais mas me mesmo meu meus minha minhas muito
    na nao nas ne nem nessa nesse nesta neste no nos nossa nossas nosso nossos num numa o onde os
    ou para pela pelas pelo pelos por porque pq pra pras pro pros q quais qual quando quanto quantos
    quantas que quem sao se seja sem sendo ser sera seu seus sido so sobre sou sua suas ta tambem
    tb te tem temos ter teu teve tinha to tua um uma umas uns vc vcs voce voces""".split()
)

ALL = ENGLISH | PORTUGUESE

ASKING = frozenset(
    """what when where which who whom whose why how quando onde qual quais quem como quanto
    porque pq""".split()
)

_LEANING = dict.fromkeys(ENGLISH - PORTUGUESE, 1) | dict.fromkeys(
    PORTUGUESE - ENGLISH | {"é", "não", "são", "está", "às", "já", "você"}, -1
)


def language(text: str) -> int:
    """1 for English and -1 for Portuguese, by the small words at its start; 0 if they don't say."""
    leaning = sum(_LEANING.get(word, 0) for word in text[:300].lower().split())
    return (leaning > 0) - (leaning < 0)


# All that a message of mere assent, thanks or greeting is made of.
ASSENT = frozenset(
    """fechou fechado combinado beleza blz ok okay pode bora vamos vamo isso sim concordo aprovado
    perfeito show top boa acordo topo manda ver bala decidido otimo certo assim demais
    demorou martelo batido bato batemos fechadissimo fechamos fica decidida definido tranquilo bom
    partiu feito done tanto faz suave joia massa firmeza dentro mim favor plano
    agreed agree yes yep yeah sure sounds good great lgtm deal fine works let lets go approved
    perfect settled ahead 1""".split()
)
COURTESY = frozenset(
    """oi ola opa dia tarde noite pessoal galera time valeu vlw obrigado obrigada obg tmj kkk
    kkkk kkkkk haha rs eita putz hmm hum ah entendi verdade nossa abs ne tchau faz sentido
    vish aff razao tinha visto
    ty tks hi hello hey thanks thank thx ty cheers regards lol oh ah cool nice np bye everyone
    guys folks
    welcome right see morning best alright well makes sense""".split()
)
# Laughter and hesitation, at any length.
INTERJECTION = re.compile(r"[aeou]+h+|h+[um]*m+|k{2,}|(?:[hr][aes]){2,}h?|o+k+")
