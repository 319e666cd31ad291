"""Arguments for each operation, as a user might give them. `ID` is a new memory's, and `NEW` a name never used."""

ASKED = "What did Caroline say about the adoption agency last spring?"
SAID = "The importer has to handle files of two gigabytes, and the old parser holds all of one in memory NEW"
# Ten times a usual message of 300 characters.
LONG = " ".join(
    f"Step {number} of the migration copies table {number} and checks its row count." for number in range(44)
)

_WITH_ID = ("forget", "show", "trace", "confirm", "doubt", "sink")
_BARE = """render_hints beat companion_status list count score mood feelings sleep lake journal rhythm continuity brain
    locate options health lake_points sea pulse turns backups mirror job_take llm doctor dsh_catch_up open_session
    compacted injected session_resume persona sediment card_list card_show card_history status minds workspace_list
    workspace_claim intentions review slash config memory_sleep mind_state"""

ERRANDS: dict[str, dict[str, object]] = {
    **{name: {} for name in _BARE.split()},
    **{name: {"id": "ID"} for name in _WITH_ID},
    "observe": {"messages": [{"ref": "NEW", "session": "s", "role": "user", "text": SAID, "at": "NOW"}]},
    "observe, long": {"messages": [{"ref": "NEW", "session": "s", "role": "user", "text": LONG + "NEW", "at": "NOW"}]},
    "context": {"message": ASKED},
    "context, long": {"message": LONG},
    "recall": {"query": ASKED},
    "recall, long": {"query": LONG},
    "remember": {"text": SAID},
    "remember, long": {"text": LONG + "NEW"},
    "appraise": {"text": SAID},
    "appraise, long": {"text": LONG},
    "forget, erase": {"id": "ID", "erase": True},
    "forget_about": {"cue": "NEW"},
    "story": {"subject": "adoption"},
    "ask": {"question": ASKED},
    "analogy": {"situation": SAID},
    "associations": {"words": "adoption"},
    "why": {"query": ASKED, "id": "ID"},
    "feedback": {"query": "NEW", "verdict": "miss", "id": "ID"},
    "judge": {"question": "How do we move the data?", "options": ["copy it at night", "rewrite the importer"]},
    "journal_write": {"text": SAID},
    "intend": {"text": SAID, "due": "next Friday"},
    "promise": {"text": SAID},
    "skill": {"title": "NEW", "text": SAID},
    "correct": {"id": "ID", "text": SAID},
    "supersede": {"id": "ID", "text": SAID},
    "date": {"id": "ID", "when": "last Monday"},
    "preset": {"name": "curious-engineer"},
    "card_write": {"text": "Be brief. NEW"},
    "interact": {"kind": "pet"},
    "report": {"path": "FOLDER/NEW.html"},
    "export": {"path": "FOLDER/NEW.zip"},
    "backup": {"path": "FOLDER/NEW.zip"},
    "memory_recall": {"query": ASKED},
    "memory_recall, long": {"query": LONG},
    "memory_write": {"text": SAID},
    "memory_revise": {"action": "confirm", "id": "ID"},
    "memory_intend": {"action": "list"},
    "memory_skill": {"action": "list"},
    "memory_journal": {"page": "last"},
    "memory_context": {"message": ASKED},
    "mind_persona": {"action": "show"},
    "mind_judge": {"question": "How do we move the data?", "options": [{"text": "copy it"}, {"text": "rewrite it"}]},
    "mind_manage": {"action": "status"},
}
