"""Chinese and English text: terms, passages, secrets and vectors."""
