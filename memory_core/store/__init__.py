"""Tables, engines, migrations and queries: the only room with SQL."""
