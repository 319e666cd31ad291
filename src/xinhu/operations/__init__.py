"""Every user-facing operation, declared once. The CLI, the HTTP API and a model's tools are generated from these.

Importing this package must stay cheap, since every command does it: an operation imports the engine when it runs.
"""

from xinhu.operations import (
    dashboard,
    demo,
    doctor,
    dsh,
    feeling,
    finding,
    importing,
    keeping,
    life_tools,
    llm,
    memories,
    mind_tools,
    persona,
    places,
    prospects,
    reflecting,
    revising,
    sessions,
    setup,
    slash,
    tools,
)
from xinhu.operations.registry import OPERATIONS, Call, Operation

__all__ = [
    "OPERATIONS",
    "Call",
    "Operation",
    "dashboard",
    "demo",
    "doctor",
    "dsh",
    "feeling",
    "finding",
    "importing",
    "keeping",
    "life_tools",
    "llm",
    "memories",
    "mind_tools",
    "persona",
    "places",
    "prospects",
    "reflecting",
    "revising",
    "sessions",
    "setup",
    "slash",
    "tools",
]
