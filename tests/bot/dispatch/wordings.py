"""Model-labelled mentions. Each line: what it does in a channel, in a thread, and its words.

`?` runs no command, `note` saves the words alone, and any other is that command.
"""

_LINES = """
? ? remember when we moved the db
? ? remember how we fixed the cert renewal
? ? remember why we dropped Mongo
? ? remember who owns billing
? ? remember the time prod went down on a Friday
? ? remember what Ana said about retries?
? ? remember that outage in March
? ? remember that bug where the cache is stale
? ? remember that time we lost the backups
? ? remember that script Tom wrote for the import
? ? remember the incident last week
? ? remember anything about the Kafka upgrade
? ? remember if staging has a replica
? ? remember me?
? ? remember this?
? ? remember that we moved the db?
? ? remember that the freeze starts on Monday, right
? ? do you remember the wifi name
? ? can you remember where the runbook is
? ? remember the guy who runs payments
? ? remember our last retro
? ? remember back when deploys took an hour
? ? Remember Carlos from the data team
? ? remember
? ? lembra quando a gente migrou o banco
? ? lembra daquele bug do checkout
? ? lembra como resolvemos o erro do certificado
? ? lembra por que saímos do Heroku
? ? lembra quem cuida do faturamento
? ? lembra que dia é o deploy
? ? lembra que porta o redis usa
? ? lembra que versão a gente usa do node
? ? lembra da senha do wifi?
? ? lembra disso
? ? lembra que o deploy é na terça?
? ? você lembra que horas é a daily
? ? lembra o que ficou decidido sobre o cache
? ? lembra se o staging tem réplica
? ? lembra que a gente trocou de fila, né
? ? resume a semana pra mim
? ? resume o que decidimos sobre o staging
? ? resume essa semana
? ? resuma as decisões de março
? ? summarize last week for me
? ? summarize what we know about the outage
? ? summarize our deploy process
? ? resume the deploy when you can
? ? resume pra mim o incidente de ontem
? ? can you summarize the billing migration?
? ? salve, pessoal
? ? salve
? ? salve galera, o deploy tá quebrado
? ? salve! onde fica o runbook
? ? salve, que horas é a daily
? ? guarda-chuva
? ? guarda roupa do escritório
? ? salva a gente, onde fica o runbook
? ? salva meu dia e diz a porta do redis
? ? save 10% on the annual plan
? ? save me a seat
? ? save us some time and tell me where staging runs
? ? save the date
? ? save button is broken in the console, any known fix
? ? salvar rascunho não funciona no app
? ? remember that we moved the db last year, what was the reason
? ? save money on hosting
? ? save $200 a month with reserved instances
? ? save your breath
? ? save?
? ? save or discard, which did we pick
? ? save where exactly
? ? salva onde os relatórios
? ? anota quem tá de plantão?
? ? guarda quanto tempo os logs
? ? forget it
? ? forget about it, thanks
? ? forget 1?
? ? forget what I said
? ? esquece
? ? esquece isso
? ? esquece, já achei
? ? apaga 2 linhas do log
? ? update me on the migration
? ? update us about the Kafka rollout
? ? update?
? ? update 3 people on the migration
? ? update 2024 roadmap status
? ? update 1 is it still on db-a?
? ? atualiza a gente sobre a migração
? ? atualiza 2 coisas pra mim
? ? corrige 3 bugs do checkout
? ? me atualiza sobre o incidente
? ? share your thoughts on Kafka
? ? compartilha o link do runbook
? ? config for the staging proxy
? ? config admins are who
? ? settings agents what does it do
? ? configura language como
? ? config proactive_enabled off?
? ? privacy policy for the app
? ? admin password for grafana
? ? admin close #general?
note note remember that the on-call phone is 555 0100
note note remember that we deploy on Tuesdays
note note remember that staging moved to db-b
note note remember that invoices close on the 5th
note note remember that Ana owns billing
note note remember: the VPN needs a token
note note remember this: lunch is at noon
note note remember staging is on db-b
note note remember, the freeze starts on Monday
note note please remember that it's the blue cable
note note can you remember that the wifi name is quince?
note note Remember that there's no deploy on Fridays
note note remember that marketing prefers short emails
note note lembra que o telefone do plantão é 555 0100
note note lembra que a gente faz deploy na terça
note note lembre-se de que o staging fica no db-b
note note lembra que staging mudou pro db-c
note note lembra aí que sexta não tem deploy
note note lembre que usamos Postgres 16
note note lembra: a VPN precisa de token
note note anota que o plantão é no ramal 4432
note note anota aí que a daily passou pras 10h
note note anota aí: ramal do suporte 4410
note note anota telefone do plantão 555 0100
note note anote que reunião de time é quinzenal
note note pode anotar que o cliente prefere boleto?
note note guarda que o cofre fica na sala 3
note note salva que o deploy é na terça
note note salva isso: o backup roda às 2h
note note save: dock 4
note note save that the printer is on the second floor
note note save this: retries stop after five
note note por favor, guarda a fila 4 é lenta
note save save The office closes at six
note save save staging moved to db-b
note save save the billing cron runs on host amber
note save save deploys go out on Tuesdays
note save save we use pnpm in the web repo
note save save `make db-snapshot` for a fresh copy
note save salva o backup roda de madrugada
note save salva os boletos vencem no dia 5
note save save invoices close on the 5th
save save save
save save save this
save save save this thread please
save save save it for later
save save can you save this?
save save remember this
save save salva isso
save save salva isso aí, valeu
save save salva essa conversa pra gente
save save pode salvar isso?
save save salve essa thread
save save guarda essa
save save anota aí
? ? summarize this thread
save save summarize
save save resume
save save resume por favor
? save resume: foco na decisão
? ? resume?
? ? can you summarize
? ? tl;dr
? ? resume essa thread pra mim
? ? resume aí
save save /memory-save
? ? summarize this thread, focus on the decision
? save save this thread, focus on the decision
? save save what we decided
? save salva isso com foco na causa
update update update 1 Deploys go out on Fridays
update update update 1 deploys go out on Fridays
update update update #1 dock 9
update update update 1: dock 9
update update update 42 now on db-d
update update atualiza 2 deploy na quinta
note save save on-call phone 555 0100
note note guarda o telefone do plantão 555 0100
update update atualiza 2 o almoço é ao meio-dia
update update atualiza
update update update the summary
forget forget forget 42
forget forget can you forget 42?
forget forget esquece a memória 42
config config config proactive_enabled off
config config config language pt-BR #general
config config config proactive_enabled on
admin admin admin close #general
"""

WORDINGS = [tuple(line.split(maxsplit=2)) for line in _LINES.strip().splitlines()]
