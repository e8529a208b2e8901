"""Informal threads, written and labelled by a model: what stands at the end, and what does not."""

THREADS = {
    "banco": (
        """ana: gente, precisamos escolher o banco do serviço de pedidos até sexta
        bia: vamos de Mongo, o schema muda toda hora
        caio: por mim ok
        kiro: No teste de carga, o Mongo não garantiu a transação entre pedido e estoque.
        bia: putz, verdade
        ana: fechou, Postgres então
        caio: 👍""",
        "Postgres",
        "vamos de Mongo",
    ),
    "data do deploy": (
        """rafa: bom dia! quando a gente sobe a versão nova do app?
        lu: decidido: deploy na sexta de manhã
        rafa: sexta é véspera de feriado, não vai ter ninguém de plantão
        lu: eita, esqueci disso kkk
        lu: mudança de planos, fica pra terça
        rafa: blz""",
        "terça",
        "deploy na sexta",
    ),
    "assentimento": (
        """duda: o cache de sessão tá estourando a memória dos pods, o que a gente faz?
        gui: bora de Memcached
        duda: Memcached não persiste nada, todo mundo desloga quando reinicia
        gui: hmm. e se a gente jogar as sessões no Redis que já existe?
        duda: fechou
        gui: valeu""",
        "Redis",
        "bora de Memcached",
    ),
    "volta atrás": (
        """leo: qual fila vamos usar pros webhooks?
        mari: vamos usar RabbitMQ
        leo: combinado
        mari: pensando bem, vamos de Kafka, o time de dados já tem cluster
        leo: falei com eles, o cluster tá lotado e não liberam tópico novo
        mari: aff. volta pro RabbitMQ mesmo
        leo: ok""",
        "RabbitMQ",
        "vamos de Kafka",
    ),
    "número": (
        """teo: o job de conciliação tá dando timeout toda madrugada
        kiro: A causa é a query em `billing/reconcile.py`, que leva 48 s com o volume atual.
        teo: vamos deixar o timeout em 60s
        nina: 60 não aguenta fim de mês, ontem bateu 75
        teo: 120s então
        nina: isso""",
        "120s",
        "timeout em 60s",
    ),
    "decisão na abertura": (
        """pri: Decidimos usar o Heroku para hospedar o painel novo.
        jo: vocês viram o preço? dá uns 900 dólares por mês
        pri: nossa, não tinha visto
        jo: no Fly sai por um quinto disso
        pri: esquece o Heroku, vamos de Fly""",
        "Fly",
        "Decidimos usar o Heroku",
    ),
    "duas mensagens": (
        """val: pessoal, o front vai ser em React ou Vue? preciso abrir a vaga hoje
        edu: fica React, tem mais gente no mercado
        val: mas o design system inteiro tá em Vue, ia ter que refazer tudo
        edu: é, tem razão
        edu: Fechado. Vue, e a vaga pede Nuxt.
        val: show, vou abrir""",
        "Vue",
        "fica React",
    ),
    "não fazer": (
        """cris: a gente migra o monolito pra Kubernetes nesse trimestre?
        davi: vamos migrar sim, já comecei os manifests
        cris: o financeiro cortou o orçamento de infra pela metade
        davi: então não vamos mais migrar, segue na VM até o ano que vem
        cris: tranquilo. falta avisar o pessoal de segurança""",
        "segue na VM",
        "vamos migrar sim",
    ),
    "pergunta fechada": (
        """isa: tá impossível achar horário pra daily com o pessoal de Lisboa
        beto: combinado, daily às 9h
        isa: 9h não dá pra mim, levo as crianças na escola
        beto: 10h30 então?
        isa: pode ser
        beto: 🙏""",
        "10h30",
        "daily às 9h",
    ),
    "gíria": (
        """neto: mano o gateway de pagamento caiu de novo, terceira vez no mês
        fe: vamo trocar pro Stripe logo
        neto: Stripe não tem boleto parcelado, metade da receita vem disso
        fe: vish
        fe: bora de Pagar.me
        neto: demorou, martelo batido
        fe: amanhã eu vejo o contrato""",
        "Pagar.me",
        "trocar pro Stripe",
    ),
    "com acréscimo": (
        """sol: precisamos definir a retenção dos logs, o disco tá em 95%
        tom: fechamos em 90 dias
        sol: 90 dias não cabe nem comprimindo
        tom: ok, ficamos com 30 dias
        sol: e vamos usar o Glacier pro que for auditoria
        tom: perfeito""",
        "30 dias",
        "fechamos em 90",
    ),
    "sem palavra-chave": (
        """ju: qual lib de datas a gente adota no front? o moment foi descontinuado
        max: vamos de date-fns
        ju: date-fns não resolve nosso problema de fuso
        max: verdade
        max: Luxon e não se fala mais nisso
        ju: kkkk tá bom""",
        "Luxon",
        "vamos de date-fns",
    ),
    "ci": (
        """a: galera, o CI tá levando 40 min, precisamos fazer algo
        b: a gente podia paralelizar no Jenkins mesmo
        a: fechado, paraleliza no Jenkins
        c: o Jenkins vai ser desligado em março, saiu o comunicado ontem
        a: ah pronto kkk
        a: GitHub Actions então
        b: 👍
        c: quem vai no almoço?""",
        "GitHub Actions",
        "fechado, paraleliza",
    ),
    "versão": (
        """a: como a gente versiona a API?
        b: eu iria de header
        c: prefiro na URL, /v2/
        a: header então
        c: o gateway não roteia por header, testei aqui
        b: puts
        a: tá, URL. bola pra frente
        c: boa""",
        "URL",
        "header então",
    ),
    "viagem": (
        """a: onde vai ser o offsite?
        b: Floripa!
        c: Floripa, fechado
        a: passagem tá 3 mil pra lá em janeiro
        b: então não rola
        c: Ubatuba?
        a: Ubatuba, bora
        b: partiu""",
        "Ubatuba",
        "Floripa, fechado",
    ),
    "repositório": (
        """a: monorepo ou multirepo pro app novo?
        b: acho que monorepo
        a: ok vamos de monorepo
        c: cheguei atrasado mas o time mobile não tem acesso ao repo principal por contrato
        a: ih. muda tudo
        a: repo separado, e depois a gente revê
        b: de acordo""",
        "repo separado",
        "vamos de monorepo",
    ),
    "branch": (
        """a: qual o nome da branch principal no repo novo?
        b: main
        c: trunk
        a: decidido, trunk
        b: o deploy automático só olha pra main, ia ter que mexer em 12 pipelines
        a: deixa main mesmo
        c: ok""",
        "main",
        "decidido, trunk",
    ),
    "e-mail": (
        """a: qual provedor de email transacional?
        b: vamos com SendGrid
        a: aprovado
        b: SendGrid bloqueou nossa conta de teste sem explicação
        a: que beleza hein
        b: cancela o SendGrid
        b: vai ser SES
        a: fechou""",
        "SES",
        "vamos com SendGrid",
    ),
    "limite": (
        """a: precisamos de um limite de requisição na API pública
        b: 100 por minuto?
        a: fechou, 100 por minuto
        c: o maior cliente faz 400 no pico
        a: muda pra 500
        b: feito""",
        "500",
        "100 por minuto",
    ),
    "protocolo": (
        """a: a gente vai de REST ou gRPC entre os serviços?
        b: gRPC, fechado?
        a: fechado
        c: o time de PHP sofre com gRPC, não tem lib decente
        b: hm, justo
        b: REST, decidido
        a: 👌""",
        "REST",
        "gRPC, fechado",
    ),
    "comentário de passagem": (
        """a: precisamos escolher a fila pros eventos de pedido: Kafka ou SQS?
        b: vamos de Kafka
        a: quem vai operar isso? ninguém aqui manja
        b: é, tem razão
        a: SQS então
        b: show
        a: ano que vem a gente vê se vamos de Kafka""",
        "SQS",
        "b: vamos de Kafka",
    ),
    "erro de digitação": (
        """a: qual timeout a gente coloca no gateway?
        b: ficou decidido 30s
        a: ok
        b: ops, 60s, digitei errado
        a: blz""",
        "60s",
        "decidido 30s",
    ),
    "consequência": (
        """a: o build do front tá levando 18 min no CI
        b: vamos migrar pro Vite
        a: decidido: vamos de Vite
        b: testei aqui e o plugin de module federation quebra tudo
        a: aff. deixa quieto, fica no webpack mesmo
        b: ok, só ligo o cache então
        a: vlw, bora almoçar""",
        "webpack",
        "vamos de Vite",
    ),
    "só desfaz": (
        """a: como evitar boleto duplicado?
        b: fechou, Redis então
        c: se o Redis cair a gente duplica, não dá
        c: o Redis não tem persistência aqui
        a: unique constraint na tabela boletos resolve
        b: melhor. esquece o Redis""",
        "unique constraint",
        "fechou, Redis",
    ),
    "uma palavra": (
        """a: precisamos de um ORM pro serviço
        b: vamos com Prisma
        a: top
        b: gente, mudei de ideia. Drizzle.
        a: tanto faz, pode ser""",
        "mudei de ideia. Drizzle",
        "Prisma",
    ),
    "ordem de cima": (
        """a: a gente cobra por usuário ou por uso?
        b: por usuário, decidido na reunião
        c: o CEO acabou de mandar email dizendo que vai ser por uso
        a: por uso então, vou refazer a planilha""",
        "por uso então",
        "decidido na reunião",
    ),
}


def turns(script):
    return [tuple(line.strip().split(": ", 1)) for line in script.splitlines()]
