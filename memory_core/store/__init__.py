"""Tables, engines, migrations and queries: the only package with SQL."""
