"""The optional language model: what it is told, what it may answer, and an endpoint that runs it."""
