"""A small team's memories, with model-labelled queries for each and some that fit none."""

NOTES = {
    "A autenticação usa token de sessão": [
        "autenticacao",
        "AUTENTICAÇÃO",
        "how does authentication work?",
    ],
    "O almoço é às 12h": ["que horas é o almoço?", "when is lunch?"],
    "Staging runs on db-c": ["onde roda o staging?", "staging database"],
    "Deploys go out on Tuesdays after the standup": ["que dia sai o deploy?", "when do we deploy?"],
    "Decidimos usar Postgres no serviço de pedidos por causa das transações": [
        "qual banco escolhemos para pedidos?",
        "which database does the orders service use?",
    ],
    "The checkout timeout came from an exhausted connection pool; pool_size=20 fixed it": [
        "por que o checkout dava timeout?",
        "pool de conexões esgotado",
    ],
    "As férias precisam ser pedidas ao RH com 30 dias de antecedência": [
        "como pedir férias",
        "vacation request notice",
    ],
    "The VPN certificate expires every March and must be renewed by hand": [
        "renovar certificado da VPN",
        "vpn cert",
    ],
    "O relatório financeiro fecha no quinto dia útil": [
        "when is the financial report due?",
        "fechamento financeiro",
    ],
    "Use feature flags for anything that touches billing": [
        "mudanças na cobrança",
        "billing changes",
    ],
    "Os backups ficam no bucket de Frankfurt por 90 dias": [
        "where are the backups stored?",
        "retenção de backup",
    ],
    "Raises land in March": ["quando sai o aumento de salário?", "salary raises"],
}
STRANGERS = [
    "項目",
    "receita de bolo de cenoura",
    "who won the world cup",
    "kubernetes ingress",
    "xyzzy",
    "previsão do tempo para amanhã",
    "qual a capital da França?",
    "guitar chords",
    "zebra",
    "how do I train a puppy",
]
