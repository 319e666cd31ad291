"""Other programs' stores, in the shapes that those programs write."""

import hashlib
import json
import sqlite3
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import select

from tests.transfer import dsh_samples
from tests.transfer.lives import call_on
from xinhu.operations.importing import import_
from xinhu.store import records
from xinhu.store.tables import memories, metadata
from xinhu.transfer.sources.cerebrum import slug_of

# 2026-11-01T00:00:00Z
THEN, DAY = 1_793_491_200_000, 86_400_000
_EXTRA_COLUMNS = {
    "soul": "",
    "user": "",
    "project": ", project TEXT, subcategory TEXT",
    "fact": ", project TEXT",
    "lesson": ", corrected INTEGER NOT NULL DEFAULT 0, project TEXT",
    "topic": ", goal TEXT, project TEXT",
    "rules": ", project TEXT",
}


def take(mind, path, **options):
    return import_(call_on(mind), path, **{"timezone": "Asia/Shanghai"} | options)


def held(mind):
    """By text, the rows of every mind and workspace, short of old wordings and tombstones."""
    with mind.engine.database.read() as connection:
        return {item.text: item for item in records.newest(connection, memories.c.state.not_in(["replaced", "erased"]))}


def every_row(mind):
    with mind.engine.database.read() as connection:
        return {name: sorted(map(repr, connection.execute(select(table)))) for name, table in metadata.tables.items()}


def every_file(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def put(path, content):
    if not isinstance(content, str):
        lines = content if path.suffix == ".jsonl" else [content]
        content = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


def open_meow(workspace):
    (workspace / ".dsh-meow").mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(workspace / ".dsh-meow" / "memory.db", isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")
    for table, extra in _EXTRA_COLUMNS.items():
        connection.execute(
            f"""CREATE TABLE IF NOT EXISTS {table} (id TEXT PRIMARY KEY, title TEXT, content TEXT NOT NULL,
            importance INTEGER NOT NULL DEFAULT 1, keywords TEXT NOT NULL DEFAULT '[]',
            status TEXT NOT NULL DEFAULT 'active', source_session TEXT, hit_count INTEGER NOT NULL DEFAULT 0,
            created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, last_accessed_at INTEGER{extra})"""
        )
    return connection


def meow_row(connection, table, id, content, **more):
    row = {"id": id, "content": content, "created_at": THEN, "updated_at": THEN} | more
    connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])


def meow(root, _project):
    connection = open_meow(root)
    meow_row(connection, "fact", "f1", "The staging database is on port 5544", importance=3, keywords='["postgres"]')
    meow_row(connection, "rules", "r1", "Never deploy on Fridays", importance=4)
    meow_row(connection, "project", "p1", "Rename the cart module", subcategory="todo", status="stale", project="shop")
    meow_row(connection, "fact", "f2", "The old server was called pluto", status="archived")
    connection.close()
    return root / ".dsh-meow" / "memory.db"


def lakemind(root, _project):
    put(root / "lakemind" / "persona.emerged.jsonl", [{"text": "喜欢先问再做", "confidence": 0.8, "since": THEN}])
    return put(root / "lakemind" / "persona.seed.md", "你是湖边的守望者。\n").parent


def soul_evolve(root, _project):
    entries = [
        {"id": "e_1", "text": "Do not add emoji to commits", "category": "correction", "weight": 1, "createdAt": THEN},
        {"id": "e_2", "text": "Likes tables", "category": "odd", "weight": 0.6, "createdAt": THEN, "lastHit": THEN},
        {"id": "e_3", "text": "Works late", "category": "habit", "weight": 0.5, "createdAt": THEN},
    ]
    cards = {
        "Aria": {"content": "You are Aria.", "entries": entries, "history": [{"at": THEN, "content": "You were Ari."}]},
        "Old": {"content": "You are old.\n\n## Evolved\n- Speaks slowly\n"},
    }
    return put(root / ".dsh-soul-evolve" / "personas.json", {"version": 2, "active": "Aria", "cards": cards}).parent


def benwo_page(core, id, body, **front):
    front = {"id": id, "名": "", "别名": "[]", "类型": "事实", "强度": 40, "重要度": 3, "首次": "2026-11-01"} | front
    lines = "".join(f"{name}: {value}\n" for name, value in front.items())
    return put(core / "记忆" / "长期" / front["类型"] / f"{id}.md", f"---\n{lines}---\n{body}\n")


def benwo(root, project):
    core = root / "benwo" / "小鱼"
    put(core / "人格" / "底子.md", "你是一条爱提问的鱼。")
    put(core / "人格" / "可改层.md", "## 语气\n轻快")
    benwo_page(core, "m-20261101-00a1", "看见了什么：对方住在北京", 状态="被取代", 被取代="m-20261120-00b2")
    body = "对方搬到了杭州\n\n为什么值得记：约见面要用"
    benwo_page(
        core, "m-20261120-00b2", body, 名="住处: 新家", 别名="[西湖, 新家]", 首次="2026-11-20", 重要度=5, 强度=80
    )
    benwo_page(core, "m-20261101-00c3", "回答不要用感叹号", 类型="要求", 上次="2026-11-05T08:00:00.000Z")
    benwo_page(core, "m-20261101-00d4", "周末去爬山", 类型="计划", 状态="已完成")
    put(core / "记忆" / "今天" / "2026-11-03.md", "# 2026-11-03\n- 09:30 一起修好了打印机\u3000〔对话〕\n")
    put(
        core / "经验" / "排错" / "看日志.md",
        "---\n名: 看日志\n触发: [报错, 崩溃]\n常驻: false\n用到: 2\n---\n先看最后二十行。",
    )
    put(core / "日记" / "2026-11-04.md", "---\nsummary: 雨\n---\n今天下了一整天的雨。")
    put(
        core / "认识" / "自我" / "r-20261101-0001.md",
        "---\nid: r-20261101-0001\n陈述: 我容易急着下结论\n状态: 弱化\n---\n",
    )
    register = {"version": 1, "selected": "小鱼", "personas": {"小鱼": str(core)}, "workspaces": {str(project): "小鱼"}}
    return put(root / "benwo" / "在场.json", register).parent


def sea(root, _project, name="main"):
    def point(id, text, **more):
        return {"id": id, "title": text[:4], "text": text, "kind": "fact", "imp": 0.6, "born": THEN + id * DAY} | more

    points = [
        point(7, "他在银行上班", factKey="he.job", validUntil=THEN + 8 * DAY),
        point(8, "他现在是一名教师", factKey="he.job", strength=123.5, recallCount=4, lastSeen=THEN + 9 * DAY),
        point(9, "不要提他的前任", kind="taboo"),
        point(10, "记错了的一件事", dead=True),
        point(11, "第一次一起看海", kind="feeling", gold=True, polarity=1, arousal=8),
    ]
    data = {"points": points, "edges": [{"a": 1, "b": 4, "w": 0.3}], "stats": {"points": 5}}
    return put(root / "consciousness-seas" / name / "data.json", data).parent


def cerebrum(root, project):
    def episode(id, text, **more):
        return {"id": id, "at": THEN, "text": text, "importance": 0.5, "salience": 0.3, "stability": 5} | more

    folder = root / "cerebrum" / slug_of(str(project))
    episodes = episode("ep_1", "The migration failed on a lock"), episode("ep_2", "A slip of the tongue")
    put(
        folder / "episodes.jsonl",
        [*episodes, episode("ep_3", "Locks cause most failures", kind="Semantic ", schema=True)],
    )
    put(folder / "reviews.jsonl", [{"id": "ep_1", "at": THEN + DAY, "S": 21.5, "last": THEN + DAY, "n": 2}])
    put(folder / "forgot.jsonl", [{"id": "ep_2", "summary": "A slip", "at": THEN}])
    put(folder / "skills.json", [{"id": "sk_1", "when": ["deadlock"], "do": "List the open transactions", "at": THEN}])
    put(folder / "intentions.json", [{"id": "i1", "trigger": "release", "action": "Tag it", "createdAt": THEN}])
    put(folder / "self.json", {"identity": "A careful mind.", "values": ["truth"], "goals": []})
    put(folder / "personality.json", {"preset": "stoic-guardian", "genome": {"openness": 0.4}})
    return folder


def memory_evolve(root, project):
    folder = root / "memories"
    tagged = "[id:0a1b2c3d] [2026-11-01 09:30] [git main] [dsh-only] [summary:Editor] The editor is Helix"
    put(folder / "MEMORY.md", f"{tagged}\n§\n[2026-11-02] Section § 4 of the lease\ncovers pets\n")
    put(folder / "USER.md", "[2026-11-01] Is vegetarian\n")
    put(folder / "MEMORY-archive.md", "[2026-01-01] The editor was Vim\n")
    put(folder / "daily" / "2026-11-03.md", "[14:05] Fixed the importer\n")
    put(folder / "projects" / hashlib.sha1(str(project).encode()).hexdigest()[:12] / "KEY.md", "[2026-11-01] Uses pnpm")
    return folder


def chatgpt_conversation(name="c1"):
    def node(id, parent, role, *parts, **more):
        content = {"content_type": "text", "parts": list(parts)}
        message = {"id": id, "author": {"role": role}, "create_time": THEN / 1000 + 0.5, "content": content}
        return id, {"id": id, "parent": parent, "message": message | {"recipient": "all", "metadata": {}} | more}

    about = {"about_user_message": "I am a nurse.", "about_model_message": "Answer in verse."}
    hidden = {"is_visually_hidden_from_conversation": True, "user_context_message_data": about}
    nodes = [
        ("root", {"id": "root", "parent": None, "message": None}),
        node("n0", "root", "user", "", metadata=hidden),
        node("n1", "n0", "user", {"content_type": "image_asset_pointer"}, "From now on, always answer in French."),
        node("retried", "n1", "assistant", "A first attempt"),
        node("n2", "n1", "assistant", "User keeps bees", recipient="bio"),
        node("n3", "n2", "tool", "Model set context updated."),
        node("n4", "n3", "assistant", "Bien sûr.\ue200cite\ue202turn0\ue201", create_time=None),
    ]
    return {"title": "A chat", "create_time": THEN / 1000, "mapping": dict(nodes), "current_node": "n4", "id": name}


def zipped(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))
    return path


def chatgpt(root, _project):
    parts = {f"export/conversations-00{number}.json": [chatgpt_conversation(f"c{number}")] for number in range(2)}
    return zipped(root / "chatgpt.zip", parts | {"export/user.json": {"id": "u"}})


def claude(root, _project):
    at, blocks = "2026-11-01T00:00:00.000000Z", [{"type": "thinking"}, {"type": "text", "text": "Try a rye starter."}]
    messages = [
        {"uuid": "m1", "sender": "human", "created_at": at, "text": "How do I bake sourdough?", "content": []},
        {"uuid": "m2", "sender": "assistant", "created_at": at, "text": "Hm. Try a rye starter.", "content": blocks},
    ]
    put(root / "claude" / "conversations.json", [{"uuid": "k1", "created_at": at, "chat_messages": messages}])
    kept = {"conversations_memory": "**Work context**\n\nRuns a bakery.", "project_memories": {"p": "Plans a menu."}}
    return put(root / "claude" / "memories.json", [kept]).parent


def dsh_log(root, project):
    events = dsh_samples.numbered(dsh_samples.user("The cat is called Miso"), dsh_samples.user("Off the record: hm"))
    return put(root / "sessions" / "shop" / "s1" / "session.v4.jsonl", [dsh_samples.header(cwd=str(project)), *events])
