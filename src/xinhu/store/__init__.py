"""The database: tables, migrations, queries and the change feed."""
