"""Claude Code and Codex, which take the same kind of hooks, and an MCP server."""
