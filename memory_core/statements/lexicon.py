"""Words that shape a statement, in English and Portuguese, folded and without accents."""

from memory_core.text import stopwords


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(*lists: str) -> dict[str, str]:
    return {word: str(n) for text in lists for n, word in enumerate(text.split(), 2)}


# "Um" is left out, since it is mostly an article.
NUMBERS = _numbered(
    "two three four five six seven eight nine ten eleven twelve",
    "dois tres quatro cinco seis sete oito nove dez onze doze",
    "duas",
    "twice",
) | {
    word: word
    for word in """zero one once half thirteen fourteen fifteen sixteen seventeen eighteen nineteen
    twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion meia
    treze catorze quatorze quinze dezesseis dezessete dezoito dezenove vinte trinta quarenta
    cinquenta sessenta setenta oitenta noventa cem cento duzentos trezentos quinhentos mil milhao
    milhoes bilhao noon midnight meio-dia meia-noite""".split()
}

UNITS = _words(
    """ms s sec second seconds min minute minutes h hour hours day days week weeks month months year
    years am pm kb mb gb tb percent segundo segundos minuto minutos hora horas dia dias semana
    semanas mes meses ano anos reais dollars euros"""
)

# Values of one kind exclude each other, so one in the place of another is a change.
KINDS = {
    word: kind
    for kind, words in {
        "day": """monday tuesday wednesday thursday friday saturday sunday mondays tuesdays
        wednesdays thursdays fridays saturdays sundays weekdays weekends segunda terca quarta quinta
        sexta sabado domingo segundas tercas quartas quintas sextas sabados domingos""",
        "month": """january february march april june july august september october november
        december janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro
        dezembro""",
        "pace": """hourly daily nightly weekly biweekly fortnightly monthly quarterly yearly
        annually diario diaria diariamente semanal semanalmente quinzenal mensal mensalmente
        trimestral anual anualmente""",
        "daypart": """morning mornings afternoon afternoons evening night manha tarde noite
        madrugada""",
        "rank": "first third fourth fifth last primeiro primeira terceiro terceira ultimo ultima",
        "switch": """enabled disabled active inactive ativado ativada desativado desativada ligado
        ligada desligado desligada habilitado habilitada desabilitado desabilitada ativo ativa
        inativo inativa true false""",
        "duty": """required mandatory optional allowed forbidden banned prohibited obrigatorio
        obrigatoria opcional permitido permitida proibido proibida liberado liberada""",
        "access": """public private open closed publico publica privado privada aberto aberta
        fechado fechada""",
        "manner": """manual manually automatic automatically automated manualmente automatico
        automatica automaticamente""",
        "place": "remote onsite hybrid remoto remota presencial hibrido hibrida",
        "price": "free paid gratuito gratuita gratis pago paga",
    }.items()
    for word in words.split()
}

# Verbs that only tie a subject to its value, and so stand in for each other.
COPULAS = _words("is are be eh sao esta estao ta fica ficam sera serao ser estar ficar")
USING = _words("use uses using usa usam usamos usar usando utiliza utilizam utilizamos")
LINKS = (
    COPULAS
    | USING
    | _words(
        """has have runs run running lives live sits goes go happens happen occurs stays hosted
        stored kept located held set takes listens points tem temos roda rodam rodar rodando
        acontece acontecem ocorre sai saem mora hospedado hospedada armazenado armazenados
        armazenada armazenadas guardados aponta escuta"""
    )
)
MODALS = _words("must should will can may does do deve devem pode podem vai vao vamos")

# Verbs that end a subject, but say something of their own.
VERBS = _words(
    """needs need requires require starts start ends expires expire costs cost lasts last supports
    prefers prefer accepts allows sends returns retries keeps keep owns leads maintains manages
    handles works opens closes ships builds deploys targets reports pays writes reads gets get
    precisa precisam exige exigem comeca comecam termina expira expiram custa custam dura duram
    suporta prefere aceita permite envia retorna guarda cuida lidera mantem gerencia trabalha abre
    fecha vence vencem recebe recebem faz fazemos"""
)

# These take many objects at once, so a new one does not end the old.
COLLECTING = _words(
    """supports support accepts accept allows has have needs need requires require sends suporta
    suportam aceita aceitam aceitamos permite tem temos precisa exige envia owns leads maintains
    manages handles cuida lidera mantem gerencia depends integrates talks connects depende
    integra conversa conecta used usado usada supported available disponivel"""
)
# These take one object at a time.
CHOOSING = _words(
    """prefers prefer choose chooses chose pick picks picked prefere preferimos escolhe escolhemos
    escolheu"""
)

# Each opens a phrase. The first say whom or what a statement holds for, and the second may.
PURPOSES = _words("for para pra pro pras pros")
PLACES = _words("in on at em no na nos nas")
PREPOSITIONS = (
    PURPOSES
    | PLACES
    | _words("to from with by per into against via after before com por pelo pela ao aos ate")
)
OF = _words("of de do da dos das")

# A team has many of each, and each has facts of its own.
CLASSES = _words(
    """project service app product environment env team squad customer client tenant account region
    country office store plan user repo projeto servico produto ambiente time equipe cliente conta
    regiao pais escritorio loja filial plano usuario"""
)
ENVIRONMENTS = _words("production prod staging dev development qa producao homologacao homolog")

# A duty that one person holds at a time.
ROLES = _words(
    """owns owner leads lead maintains maintainer manages manager responsible charge call on-call
    oncall duty approver dono dona responsavel cuida lidera lider mantem gerencia gerente plantao"""
)

# Verbs that tell of a change.
MOVES = _words(
    """moved moves moving changed changes switched switching migrated migrating renamed upgraded
    downgraded bumped raised lowered increased decreased reduced extended shortened postponed
    rescheduled pushed delayed replaced replaces became becomes updated took taking mudou mudaram
    mudamos muda trocou trocamos trocaram trocado trocada migrou migramos migraram migrado migrada
    movido movida movemos renomeado renomeada renomeamos atualizado atualizada atualizamos aumentou
    aumentamos subiu subimos baixou baixamos diminuiu reduzimos reduzido reduzida adiado adiada
    adiamos remarcado remarcada antecipado antecipada virou viraram assumiu substituiu substituimos
    substituido substituida alterado alterada alteramos"""
)
NEWS = _words(
    """now nowadays currently instead actually correction agora atualmente correcao new novo nova
    novos novas henceforth"""
)
ENDS = _words(
    """stopped dropped deprecated retired removed discontinued cancelled canceled abandoned
    decommissioned paramos parou pararam removemos removido removida abandonamos descontinuado
    descontinuada descontinuamos cancelado cancelada cancelamos aposentamos aposentado acabou"""
)
NEGATIONS = _words("not never cannot neither nor none nobody nao nunca jamais nem nenhum nenhuma")
ADDITIONS = _words("also too additionally another tambem tb outro outra")
# A sentence that opens with one of these is about something that was said elsewhere.
VAGUE = _words(
    """it that they you he she there what how thanks thank wow oh yeah yes sorry hi hello glad hope
    isso ele ela eles elas voce vc valeu obrigado obrigada oi ola sim"""
)
PAST = _words("was were had did foi foram era eram estava estavam teve tinha houve yesterday ontem")

# The index can drop "before" and "only", but a statement turns on them.
PIVOTS = _words(
    """before after only all without more most few until over under antes depois so apenas sem ate
    mais menos cada"""
)
FILLERS = (stopwords.ALL - PIVOTS) | _words(
    """every fyi note reminder update heads team's please ok okay hey guys folks today since
    todo toda todos todas pelo pessoal galera aviso lembrete obs atualizacao hoje desde feira"""
)

# A text says neither more nor less for these.
PADDING = _words(
    """the a an and o os as e eh always really actually basically currently just simply please fyi
    btw note reminder remember sempre realmente basicamente atualmente entao tipo gente pessoal
    galera obs lembrete lembrando"""
)

# Two texts say the same only if they have the same of these. Each stands for its group.
TURNS = {
    word: group.split()[0]
    for group in """before antes, after depois apos, only so apenas somente, without sem,
    more most mais, less fewer menos, until ate, over above acima, under below abaixo, off, down,
    from, or ou, if unless caso, except exceto, was were used foi foram era eram estava estavam,
    will sera serao, may can might could pode podem, maybe perhaps probably talvez provavelmente,
    almost nearly quase, hardly barely rarely seldom raramente, sometimes vezes,
    today hoje, yesterday ontem, tomorrow amanha""".split(",")
    for word in group.split()
} | dict.fromkeys(ENDS, "stopped")

# What these mean depends on who speaks, and on which day.
SELF = _words("i me my mine eu meu minha meus minhas mim comigo estou sou vou")
TIMES = _words("today tonight yesterday tomorrow hoje ontem amanha")
