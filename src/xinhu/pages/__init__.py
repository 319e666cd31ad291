"""The HTML that people see: templates, their words in both languages, and the static files."""
