"""Terms and vectors in memory, derived from the database."""
