"""Model-labelled notes, each with questions in other words, and questions that fit no note."""

NOTES = {
    "Deploys go out on Tuesdays": ["when do we release?", "que dia sobe para produção?"],
    "The office wifi is called Orchard-5G": [
        "how do I get online at work?",
        "nome da rede sem fio",
    ],
    "Refunds over 500 dollars need a manager's approval": [
        "who signs off on giving money back?",
        "quem autoriza estorno?",
    ],
    "We keep application logs for 14 days": [
        "log retention",
        "até quando dá para ver os registros?",
    ],
    "New hires get a laptop from IT on their first day": [
        "where do I get my computer?",
        "equipamento de quem acabou de entrar",
    ],
    "O plantão troca toda segunda de manhã": [
        "when does on-call rotate?",
        "quando muda o sobreaviso?",
    ],
    "O salário cai no quinto dia útil": ["quando é o pagamento?", "when is payday?"],
    "As reuniões de planejamento são quinzenais": [
        "de quanto em quanto tempo tem planning?",
        "how long is a sprint?",
    ],
    "Todo PR precisa de duas aprovações": [
        "quantos revisores são necessários?",
        "code review rules",
    ],
    "O estacionamento fica no subsolo 2": ["onde deixo o carro?", "where do I park?"],
}
STRANGERS = [
    "how do I bake sourdough?",
    "who painted the Mona Lisa?",
    "best hiking trails in Peru",
    "when did the Roman empire fall?",
    "what do penguins eat?",
    "kafka partition rebalancing",
    "which font does the logo use?",
    "how do I tune a violin?",
    "where is the nearest volcano?",
    "why is the sky blue?",
    "como fazer pão de queijo?",
    "quem ganhou o brasileirão?",
    "remédio para dor de garganta",
    "quando floresce o ipê?",
    "qual a distância até a lua?",
    "cor do botão de cadastro",
    "onde fica Machu Picchu?",
    "como podar uma roseira",
    "letra do hino nacional",
    "índice lento no Elasticsearch",
]
