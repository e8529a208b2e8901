"""A team's notes, model-labelled: each with two questions that it answers and one that none does.

The first question is in the note's words, the second in others.
"""

_ENGLISH = """
Staging runs on db-c | where is staging? | which database server hosts staging? | which port does staging use?
Production runs on the Frankfurt cluster | where does production run? | which region is production hosted in? | how much does production cost?
Deploys go out on Tuesdays after the standup | when do deploys go out? | what day do we deploy? | who approves deploys?
The standup is at 9:30 in the Guava room | when is the standup? | what time does the daily standup start? | who runs the standup?
The retro is every other Friday at 16:00 | when is the retro? | how often do we hold the retro? | when is the sprint planning?
Ana owns the billing service | who owns billing? | who is responsible for billing? | who owns the search service?
Bruno maintains the mobile app | who maintains the mobile app? | who should I talk to about the mobile app? | which language is the mobile app written in?
The auth service listens on port 8080 | which port does the auth service listen on? | what's the port for auth? | which port does the mail service listen on?
We chose Postgres over MySQL because of JSONB support | why did we pick Postgres? | what was the reason for going with Postgres instead of MySQL? | which version of Postgres do we run?
The office wifi is called Acme-5G | what is the office wifi called? | what's the name of the wifi network? | what is the wifi password?
Database backups are kept for 35 days in S3 | how long are backups kept? | what is the retention period for database backups? | are backups encrypted?
Application logs go to Loki and are kept for two weeks | where do the logs go? | where can I find the application logs? | where do the traces go?
Pull requests need two approvals before merging | how many approvals does a pull request need? | how many people must approve a pull request? | how big can a pull request be?
API keys are rotated every 90 days | how often are API keys rotated? | when do we have to rotate the API keys? | how often are TLS certificates rotated?
To reset the local database, run make db-reset | how do I reset the local database? | what command resets my local database? | how do I seed the test database?
The public API allows 600 requests a minute for each token | how many requests does the public API allow? | what is the rate limit of the public API? | is the public API versioned?
Holidays are requested in the HR tool, thirty days ahead | how are holidays requested? | how do I ask for a holiday? | how are expenses requested?
Lunch is reimbursed up to forty dollars a day | is lunch reimbursed? | how much can I spend on lunch? | are taxis reimbursed?
The checkout timeouts came from a missing index on orders, added in March | what caused the checkout timeouts? | why was checkout timing out? | why is the login page slow?
Feature flags live in Unleash | where do feature flags live? | which tool manages our feature flags? | who can delete a feature flag?
"""  # noqa: E501
_PORTUGUESE = """
O staging roda no db-c | onde roda o staging? | em qual servidor fica o staging? | qual é a porta do staging?
A produção roda no cluster de São Paulo | onde roda a produção? | em que região a produção está hospedada? | quanto custa a produção?
O deploy sai na terça, depois da daily | quando sai o deploy? | que dia a gente faz deploy? | quem aprova o deploy?
A daily é às 9h30 na sala Goiaba | que horas é a daily? | a que horas começa a daily? | quem conduz a daily?
A retro acontece a cada duas semanas, na sexta | quando é a retro? | com que frequência tem retro? | quando é a planning?
A Carla cuida do serviço de faturamento | quem cuida do faturamento? | quem é responsável pelo faturamento? | quem cuida do serviço de busca?
O Diego mantém o aplicativo de celular | quem mantém o aplicativo? | com quem eu falo sobre o aplicativo? | em que linguagem o aplicativo foi escrito?
O serviço de login escuta na porta 8443 | em que porta o serviço de login escuta? | qual a porta do login? | em que porta o serviço de e-mail escuta?
Escolhemos o RabbitMQ porque o Kafka era caro demais | por que escolhemos o RabbitMQ? | qual foi o motivo de usar RabbitMQ em vez de Kafka? | qual versão do RabbitMQ a gente usa?
O wifi do escritório se chama Acme-5G | como se chama o wifi do escritório? | qual o nome da rede wifi? | qual é a senha do wifi?
Os backups do banco ficam guardados por 35 dias no S3 | por quanto tempo os backups ficam guardados? | qual é a retenção dos backups do banco? | os backups são criptografados?
Os logs da aplicação vão para o Loki | para onde vão os logs? | onde eu vejo os logs da aplicação? | para onde vão as métricas?
Todo pull request precisa de duas aprovações | quantas aprovações um pull request precisa? | quantas pessoas têm que aprovar um pull request? | qual o tamanho máximo de um pull request?
As chaves de API são trocadas a cada 90 dias | quando as chaves de API são trocadas? | de quanto em quanto tempo trocamos as chaves de API? | quando os certificados são trocados?
Para zerar o banco local, rode make db-reset | como zerar o banco local? | qual comando zera o meu banco local? | como popular o banco de testes?
A API pública aceita 600 requisições por minuto | quantas requisições a API pública aceita? | qual é o limite de requisições da API pública? | a API pública tem versionamento?
As férias são pedidas no portal do RH, com trinta dias de antecedência | onde as férias são pedidas? | como eu peço férias? | como eu peço reembolso?
O vale-refeição é de 45 reais por dia | de quanto é o vale-refeição? | qual o valor do vale-refeição? | de quanto é o vale-transporte?
A lentidão do checkout vinha de um índice que faltava na tabela de pedidos | de onde vinha a lentidão do checkout? | por que o checkout estava lento? | por que a tela de cadastro trava?
O contrato com a AWS vence em agosto | quando vence o contrato com a AWS? | até quando vai o contrato da AWS? | quando vence o contrato do aluguel?
"""  # noqa: E501

NOTES = {
    language: [tuple(line.split(" | ")) for line in text.strip().splitlines()]
    for language, text in (("en", _ENGLISH), ("pt-BR", _PORTUGUESE))
}
