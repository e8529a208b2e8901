"""Model-labelled pairs of an older and a newer note: `+` is a change, `-` is not."""


def _pairs(text):
    return [(*line[2:].split(" | "), line[0] == "+") for line in text.strip().splitlines()]


# The rules were written against these.
DEVELOPMENT = _pairs("""
+ staging is on db-a | staging is on db-b
+ staging is on db-a | staging moved to db-b
+ staging is on db-a | Staging moved from db-a to db-b
+ Staging runs on db-a | We moved staging to db-c
+ The staging database is db-a | Staging now uses db-b
+ We use Redis for the queue | we no longer use Redis for the queue
+ We use Redis for the queue | We use RabbitMQ for the queue
+ the queue uses redis | the queue uses rabbitmq
+ The job queue runs on Redis | We switched the job queue to SQS
+ Deploys go out on Tuesdays | Deploys go out on Thursdays
+ Deploys go out on Tuesdays | From now on we deploy on Wednesdays
+ Standup is at 9:30 | Standup is at 10:00 starting next week
+ The API rate limit is 100 requests per minute | The API rate limit is 500 requests per minute
+ The API rate limit is 100 requests per minute | We raised the API rate limit to 500
+ Ana owns the billing service | Bruno owns the billing service
+ Ana is on call this week | Carla is on call this week
+ The tech lead of payments is Ana | The tech lead of payments is Diego
+ The default branch is master | The default branch is main
+ Pull requests need two approvals | Pull requests need one approval
+ Backups run daily | Backups run hourly
+ The beta flag is enabled in production | The beta flag is disabled in production
+ Friday deploys are allowed | Friday deploys are not allowed
+ We don't support Internet Explorer | We now support Internet Explorer
+ The backend uses Python 3.11 | Upgraded the backend to Python 3.13
+ Use npm to install dependencies | Use pnpm instead of npm to install dependencies
+ Docs live at https://wiki.example.com/dev | Docs live at https://docs.example.com
+ Sessions expire after 30 minutes | Sessions expire after 2 hours
+ The launch is on March 3 | The launch was postponed to April 14
+ Logs are kept for 30 days. They live in Loki. | Logs are kept for 90 days.
+ Maria prefers tabs | Maria prefers spaces
+ Jenkins builds the mobile app | GitHub Actions now builds the mobile app
+ The legacy export endpoint is available to partners | The legacy export endpoint was removed
+ Retro: every other Friday at 4pm | Retro: every other Monday at 4pm
+ timeout = 30 | timeout = 60
+ Our office is in Lisbon | Our office moved to Porto last month
+ o deploy é na terça | o deploy agora é na quinta
+ O deploy é na terça-feira | O deploy é na quinta-feira
+ O staging roda no db-a | O staging mudou para o db-b
+ Usamos Redis para a fila | Não usamos mais Redis para a fila
+ Usamos Redis para a fila | Trocamos o Redis pelo RabbitMQ na fila
+ A daily é às 9h | A daily passou para as 10h
+ O limite de upload é 10 MB | O limite de upload é 50 MB
+ A Ana é responsável pelo faturamento | O Bruno é responsável pelo faturamento
+ O Pedro cuida do gateway | A Júlia assumiu o gateway
+ O backup é diário | O backup é semanal
+ A revisão de código é obrigatória | A revisão de código é opcional
+ Os logs ficam no Datadog | Migramos os logs para o Grafana
+ A VPN é necessária para acessar o banco | A VPN não é mais necessária para acessar o banco
+ O token expira em 15 minutos | O token expira em uma hora
+ O plano Pro custa R$ 49 | O plano Pro passa a custar R$ 59
+ A branch padrão é master | A branch padrão agora é main
+ A entrega está marcada para maio | A entrega foi adiada para julho
+ O ambiente de homologação fica em hml.acme.dev | O ambiente de homologação fica em stage.acme.dev
+ Aceitamos boleto no checkout | Paramos de aceitar boleto no checkout
- staging is on db-a | production is on db-b
- staging is on db-a | production is on db-a
- staging is on db-a | staging is slow today
- staging is on db-a | staging has 4 GB of memory
- staging is on db-a | The staging cache is on redis-2
- staging is on db-a | Is staging on db-b?
- staging is on db-a | production moved to db-b
- staging is on db-a | Staging runs on db-a
- The staging database is on port 5432 | The production database is on port 5433
- We use Redis for the queue | We use Redis for the cache
- We use Redis for the cache | We no longer use Redis for the queue
- We use Redis for the queue | We use Postgres for reports
- We use Redis for the queue | We also use Kafka for the queue
- checkout p95 was 180 ms on build 41 | checkout p95 was 810 ms on build 42
- Build 41 failed on the lint step | Build 42 failed on the lint step
- Released v2.3.0 to production | Released v2.3.1 to production
- PROJ-1234 is assigned to Ana | PROJ-1235 is assigned to Bruno
- service-a uses Postgres | service-b uses MySQL
- Ana likes tea | Bruno likes tea
- Ana owns the billing service | Bruno owns the search service
- Ana owns the billing service | Ana owns the search service
- Deploys go out on Tuesdays | Deploys need a green pipeline
- Deploys go out on Tuesdays | Retros are on Thursdays
- The API is versioned | The API is documented
- The API rate limit is 100 requests per minute | The API timeout is 30 seconds
- Never commit secrets | Never commit build artifacts
- The app supports Portuguese | The app supports Spanish
- Backups run daily | Backups are now encrypted
- The dashboard shows revenue by region | The dashboard now loads faster
- Python 3.11 is needed for the backend | Node 20 is needed for the frontend
- Fixed the login bug in auth.py | Fixed the logout bug in session.py
- The free plan has 3 seats | The team plan has 10 seats
- Standup is at 9:30 on Mondays | Standup is at 10:00 on Fridays
- Tests run on every push | Tests do not run on draft pull requests
- Rotate keys every 90 days | Rotate on-call every 7 days
- o deploy é na terça | a retro é na quinta
- o deploy é na terça | o deploy agora tem rollback automático
- O staging roda no db-a | A produção roda no db-b
- Usamos Redis para a fila | Usamos Redis para o cache
- Usamos Redis para o cache | Não usamos mais Jenkins
- O limite de upload é 10 MB | O limite de download é 50 MB
- A Ana é responsável pelo faturamento | O Bruno é responsável pelo suporte
- O build 41 falhou no lint | O build 42 falhou no lint
- A daily é às 9h | A daily dura 15 minutos
- O cliente Acme usa o plano Pro | O cliente Beta usa o plano Free
- O backup é diário | O backup é criptografado
- A Ana mora em Recife | O Bruno mora em Recife
- O checkout aceita Pix | O checkout também aceita boleto
- O incidente de ontem durou 20 minutos | O incidente de hoje durou 5 minutos
- A API de pedidos usa a porta 8080 | A API de estoque usa a porta 8081
- O almoço é às 12h | O almoço de sexta é no restaurante japonês
+ The CI cache lives in s3://acme-ci | The CI cache lives in s3://acme-build-cache
+ Sprint planning is on Monday mornings | Heads up: sprint planning is on Tuesday now
+ Max upload size is 25MB | Max upload size bumped to 100MB
+ We host the docs on Netlify | We host the docs on Cloudflare Pages
+ Priya is the release manager | Tom is the release manager
+ Error tracking is done with Sentry | We replaced Sentry with Bugsnag for error tracking
+ Contractors can access the VPN | Contractors can't access the VPN anymore
+ The minimum Node version is 18 | The minimum Node version is 22
+ Alerts go to #ops | Alerts go to #incidents
+ Invoices are due in 30 days | Invoices are now due in 15 days
+ prod runs in us-east-1 | prod runs in sa-east-1
+ We squash commits when merging | We stopped squashing commits when merging
+ The worker pool has 8 threads | The worker pool has 32 threads
+ Code freeze starts on December 15 | Code freeze starts on December 20
+ The support email is help@acme.com | The support email changed to support@acme.com
+ Feature flags are managed in LaunchDarkly | Feature flags are managed in Unleash these days
+ We format Python with black | We format Python with ruff
+ The mobile app is written in React Native | The mobile app was rewritten in Flutter
+ Interviews take 60 minutes | Interviews were shortened to 45 minutes
+ The admin panel is public | The admin panel is private
+ Ask Leo for database access | Ask Nina for database access, Leo left the company
+ The nightly job runs at 02:00 UTC | The nightly job runs at 04:30 UTC, to avoid the backup window
+ Search is backed by Elasticsearch | Elasticsearch is gone, search is on Postgres full text
+ Decision: the public API will be GraphQL | Decision: the public API will be REST
+ We meet in room 4B | The meeting room is now 2A
+ Config goes in settings.yaml | Config goes in config.toml, not settings.yaml
+ A reunião de planejamento é na segunda | A reunião de planejamento mudou para quarta
+ O timeout do gateway é de 30 segundos | O timeout do gateway é de 60 segundos
+ O time usa Jira para as tarefas | O time agora usa Linear para as tarefas
+ Pode fazer deploy na sexta | Não pode mais fazer deploy na sexta
+ O Marcos está de plantão esta semana | A Renata está de plantão esta semana
+ A versão mínima do Android é 9 | A versão mínima do Android subiu para 11
+ O vale-refeição cai no dia 5 | O vale-refeição cai no dia 10
+ As imagens ficam no bucket acme-img | As imagens foram para o bucket acme-media
+ O trabalho é presencial | O trabalho agora é híbrido
+ Os alertas vão para o canal #infra | Os alertas vão para o canal #alertas
+ O cache do catálogo está ativado | O cache do catálogo está desativado
+ O frete grátis vale acima de R$ 200 | O frete grátis agora vale acima de R$ 150
+ a gente usa yarn no front | a gente usa pnpm no front
+ O suporte atende até as 18h | O suporte atende até as 20h a partir de janeiro
+ O contato da Acme é o Roberto | O novo contato da Acme é a Sílvia
+ O relatório sai toda sexta | O relatório deixou de sair na sexta
+ O banco principal é MySQL 5.7 | Atualizamos o banco principal para MySQL 8
+ Quem aprova férias é a Carla | Férias agora são com o RH, direto no portal
- The CI cache lives in s3://acme-ci | The CI logs live in s3://acme-logs
- Sprint planning is on Monday mornings | Sprint review is on Friday afternoons
- Max upload size is 25MB | Max request size is 4MB
- We host the docs on Netlify | We host the blog on Vercel
- Priya is the release manager | Priya is on holiday until Monday
- Error tracking is done with Sentry | Sentry had an outage this morning
- Contractors can access the VPN | Interns can't access the VPN
- The minimum Node version is 18 | The minimum Python version is 3.11
- Alerts go to #ops | Invoices go to #finance
- prod runs in us-east-1 | prod has three replicas
- Deployed api v41 to staging | Deployed api v42 to staging
- The worker pool has 8 threads | The worker pool is now monitored
- Ticket 881: login fails on Safari | Ticket 902: login fails on Firefox
- We format Python with black | We format Go with gofmt
- Tom knows Rust | Tom knows Kotlin
- The admin panel is public | The admin panel is written in Vue
- Q1 revenue was 1.2M | Q2 revenue was 1.5M
- The nightly job runs at 02:00 UTC | The nightly job sends a report to Slack
- Use snake_case for Python files | Use kebab-case for CSS files
- The search service depends on Redis | The search service depends on Postgres too
- Error 502 means the gateway is down | Error 429 means the client is throttled
- Nina joined in March | Leo joined in April
- The linter runs before each commit | Should the linter run before each push?
- eu-west has 4 nodes | us-east has 6 nodes
- Migration 0042 adds the orders index | Migration 0043 adds the users index
- The checkout page calls the tax service | The checkout page calls the fraud service
- A reunião de planejamento é na segunda | A reunião de vendas é na quarta
- O timeout do gateway é de 30 segundos | O timeout do banco é de 5 segundos
- O time usa Jira para as tarefas | O time usa Figma para os protótipos
- Pode fazer deploy na sexta | Não pode fazer deploy sem revisão
- O Marcos está de plantão esta semana | A Renata está de férias esta semana
- A versão mínima do Android é 9 | A versão mínima do iOS é 15
- O pedido 5531 foi estornado | O pedido 5532 foi estornado
- As imagens ficam no bucket acme-img | Os vídeos ficam no bucket acme-video
- O cache do catálogo está ativado | O cache do carrinho está desativado
- O suporte atende até as 18h | O suporte atende por WhatsApp
- O contato da Acme é o Roberto | O contato da Globex é a Sílvia
- O relatório sai toda sexta | O relatório agora inclui os cancelamentos
- A Júlia fala inglês | A Júlia fala espanhol
- Subimos a versão 3.1 em produção | O changelog da versão 3.1 está na wiki
- A loja de Recife abre às 9h | A loja de Natal abre às 10h
- O banco principal é MySQL 5.7 | O banco principal tem backup diário
- a gente usa yarn no front | a gente usa poetry no back
- Erro 401 é token vencido | Erro 403 é falta de permissão
+ The billing cron runs on host amber | The billing cron runs on host birch
+ The search index lives on cluster falcon | The search index lives on cluster heron
+ Releases are cut from branch develop | Releases are cut from branch trunk
+ The weekly sync is in room maple | The weekly sync is in room cedar
+ The mailer is owned by team growth | The mailer is owned by team platform
+ The report job runs at 2am on host amber | The report job runs at 2am on host birch
+ The gateway uses profile strict | The gateway uses profile relaxed
+ The preview is deployed in namespace sandbox | The preview is deployed in namespace playground
+ The billing cron runs on host amber | The billing cron moved to host birch
+ Refund events go to topic refunds | Refund events go to topic ledger
+ The spare keys are in drawer left | The spare keys are in drawer bottom
+ The wiki is hosted on server oak | The wiki is hosted on server web-2
+ The ledger runs in region north | The ledger runs in region south
+ Smoke tests run against environment staging | Smoke tests run against environment preview
+ O cron de cobrança roda no host âmbar | O cron de cobrança roda no host bétula
+ O índice de busca fica no cluster tucano | O índice de busca fica no cluster arara
+ A reunião semanal é na sala ipê | A reunião semanal é na sala jatobá
+ O importador grava na tabela pedidos | O importador grava na tabela compras
+ O job de relatórios executa no servidor jangada | O job de relatórios executa no servidor dourado
+ O gateway usa o perfil restrito | O gateway usa o perfil livre
+ As chaves reservas ficam no armário azul | As chaves reservas ficam no armário verde
+ O worker de e-mails consome da fila lenta | O worker de e-mails consome da fila expressa
+ O site está hospedado na máquina saturno | O site está hospedado na máquina netuno
+ O faturamento pertence ao time azul | O faturamento pertence ao time roxo
+ We use Kafka for project payments | We use NATS for project payments
+ project payments takes Kafka | project payments takes NATS
+ Customer Acme pays by wire | Customer Acme pays by card
+ No projeto busca usamos Kafka | No projeto busca usamos NATS
+ Project payments. We use Kafka. | Project payments. We use NATS.
+ Queue for payments: Kafka | Queue for payments: NATS
+ Logs are kept for 30 days. They live in Loki. | Logs are kept for 90 days. Legal asked.
+ Paula works from Lisbon | Paula works from Porto
- project payments takes Kafka | project search takes NATS
- We use Kafka for project Atlas | We use NATS for project Borealis
- we use kafka in project payments | we use nats in project search
- We use Kafka in Atlas | We now use NATS in Borealis
- The timeout is 30s in staging | The timeout is 30s in production
- The timeout is 30s | The timeout is 60s for customer Acme
- The billing cron runs on host amber | The payroll cron runs on host birch
- The billing cron runs on host amber | The billing worker runs on host birch
- The disk is 200 GB on host amber | The disk is 500 GB on host birch
- customer acme wants invoices monthly | customer globex wants invoices weekly
- The US cluster has 4 nodes | The EU cluster has 6 nodes
- Retention is 30 days in region us | Retention is 90 days in region eu
- Standup is at 9 for team red | Standup is at 10 for team blue
- team red meets in room maple | team blue meets in room cedar
- Which queue for payments? Let's go with Kafka. | Which queue for search? Let's go with NATS.
- We use Kafka. This is for project payments. | We use NATS. This is for project search.
- payments: the queue is Kafka | search: the queue is NATS
- We agreed that Atlas uses Kafka | We agreed that Borealis uses NATS
- In staging, the pool has 5 connections | In production, the pool has 50 connections
- We picked Postgres for the orders service | We picked Mongo for the catalog service
- The SLA is 4 hours (customer acme) | The SLA is 8 hours (customer globex)
- Tom knows Rust | Tom moved to Lisbon
- tom likes green tea | tom likes green apples
- The gateway talks to service auth | The gateway talks to service orders
- Staging is on db-a | Staging is monitored by Datadog
- The API depends on library requests | The API depends on library numpy
- Usamos Kafka no projeto pagamentos | Usamos NATS no projeto busca
- Usamos Kafka no projeto Atlas | Usamos Kafka no projeto Boreal
- O timeout é 30s em homologação | O timeout é 60s em produção
- O cron de cobrança executa no host âmbar | O cron de estoque executa no host âmbar
- O prazo é 30 dias para o cliente acme | O prazo é 45 dias para o cliente globex
- o cliente acme quer relatório mensal | o cliente globex quer relatório semanal
- A daily é às 9h no time azul | A daily agora é às 10h no time roxo
- Qual fila no projeto pagamentos? Vamos usar Kafka. | Qual fila no projeto busca? Vamos usar NATS.
- O frete é R$ 10 na região sul | O frete é R$ 25 na região norte
- O Bruno conhece Rust | O Bruno conhece Kotlin
- O checkout depende do serviço fiscal | O checkout depende do serviço antifraude
- Decidimos que o Atlas usa Kafka | Decidimos que o Boreal usa NATS
- Escolhemos Postgres pro serviço de pedidos | Escolhemos Mongo pro serviço de catálogo
- A réplica do ambiente de teste tem 2 GB | A réplica do ambiente de produção tem 64 GB
""")

# Set aside, so the rules are not fitted to these.
HELD_OUT = _pairs("""
+ Nightly backups go to bucket cold | Nightly backups go to bucket glacier
+ The importer writes to table orders | The importer writes to table purchases
+ The billing cron runs on the amber host | The billing cron runs on the birch host
+ The billing cron runs on host amber | The billing cron now runs on host birch
+ The thumbnailer executes on pool spot | The thumbnailer executes on pool standard
+ We keep the contracts in folder legal | We keep the contracts in folder archive
+ The office printer is on network guest | The office printer is on network spring
+ Os backups vão para o bucket frio | Os backups vão para o bucket geleira
+ O release sai da branch develop | O release sai da branch trunk
+ O cron de cobrança roda no host âmbar | O cron de cobrança agora roda no host bétula
+ A gente guarda os contratos na pasta jurídico | A gente guarda os contratos na pasta arquivo
+ O painel roda no servidor cedro | O painel mudou para o servidor pinho
+ The timeout is 30s in staging | The timeout is 60s in staging
+ O limite é 10 MB no plano grátis | O limite é 20 MB no plano grátis
+ Qual fila no projeto busca? Vamos usar Kafka. | Qual fila no projeto busca? Vamos usar NATS.
+ A Paula trabalha na segunda | A Paula trabalha na quarta
- We use Kafka for project payments | We use Kafka for project search
- The timeout is 30s in staging | The timeout is 60s in production
- Debug logging is enabled in staging | Debug logging is disabled in production
- Host amber runs the billing cron | Host birch runs the payroll cron
- Customer Acme wants a monthly report | Customer Globex wants a monthly report
- Paulo works on Mondays | Paula works on Fridays
- Project payments. We use Kafka. | Project search. We use NATS.
- Queue for Atlas: Kafka | Queue for Borealis: NATS
- The laptop budget is 2000 for Ana | The laptop budget is 3000 for Bruno
- Friday deploys are allowed | Friday deploys are no longer allowed for service checkout
- Ana speaks French | Ana speaks German
- Bruno mentors Carla | Bruno mentors Diego
- The bot integrates with Slack | The bot integrates with Discord
- o projeto pagamentos usa kafka | o projeto busca usa nats
- O cron de cobrança roda no host âmbar | O cron de estoque roda no host bétula
- O Paulo trabalha na segunda | A Paula trabalha na quarta
- Projeto pagamentos. A fila é Kafka. | Projeto busca. A fila é NATS.
- A Carla estuda alemão | A Carla estuda francês
- O limite é 10 MB | O limite é 50 MB para o cliente Acme
- O suporte é das 9h às 18h em Portugal | O suporte é das 8h às 20h no Brasil
""")
