"""Threads that get an offer: a short one that decides, and a long one that reverses a decision."""

SETTLED = [
    ("ana", "Which database should we use for the orders service, Postgres or Mongo?"),
    ("bruno", "Let's go with Postgres, we already run it."),
    ("carla", "Agreed."),
    ("ana", "Perfect, thanks!"),
]

THREAD = [
    ("ana", "The orders service times out under load since Monday, and we need to pick a new "
            "database for it before the campaign starts. About one request in ten fails."),
    ("kiro", "The slow query is in `orders/repository.py`, where every order locks the whole "
             "stock table for as long as the payment takes. I can see it with forty clients."),
    ("bruno", "Let's go with Mongo, since the schema keeps changing and nobody on the team wants "
              "to write one more migration for every new field that marketing asks for."),
    ("kiro", "In my load test Mongo did not keep an order and its stock in one transaction unless "
             "it ran as a replica set, and three test orders were left half written."),
    ("ana", "That would be a real risk during the campaign, when we expect around five times the "
            "usual traffic and the warehouse ships whatever the stock figures tell it to ship."),
    ("bruno", "The finance reports also join orders with invoices and refunds, and those queries "
              "would all have to be rewritten by hand, which nobody has counted in the estimate."),
    ("ana", "Operations already runs backups, monitoring and failover for the relational "
            "cluster, so that side would cost us nothing more than one extra database on it."),
    ("bruno", "The changing fields could live in one JSON column, which takes care of my worry "
              "about migrations without giving up transactions or the reports that finance uses."),
    ("ana", "Scratch that earlier plan. Decided: we use Postgres, with row locks on the stock "
            "table, and the migration starts on Wednesday morning. I will write the plan down "
            "today, so that the warehouse and finance both know what to expect from us next week."),
]  # fmt: skip
