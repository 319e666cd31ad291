"""Finding what is wrong, and saying what to do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from xinhu.errors import EncoderError, StoreError, XinhuError
from xinhu.operations import keeping, llm, reflecting
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.paths import find_home
from xinhu.values import Check


@dataclass(frozen=True, slots=True)
class Diagnosis:
    ok: bool
    checks: list[Check]


@operation(PERSON, in_process=True)
def doctor(call: Call) -> Diagnosis:
    """Check the home, the model, the service and the hosts."""
    from xinhu.hosts.agents import install as agents
    from xinhu.hosts.dsh import install as dsh

    home, checks = find_home(), []
    try:
        home = call.engine.home
        for check in (*_home(call), _model(call), *_stable(call), *_sleep(call)):
            checks.append(check)
    except XinhuError as error:
        checks.append(Check("home", False, f"{home} cannot be opened.", str(error)))
    checks += [_service(home), *dsh.check(home)]
    checks += (check for name in ("claude-code", "codex") for check in agents.check(home, agents.agent_named(name)))
    return Diagnosis(all(check.ok for check in checks), checks)


def _home(call: Call) -> Iterator[Check]:
    from xinhu.memory.removal import finish_erasing

    engine = call.engine
    if engine.database.is_exposed():
        yield Check("home", False, "Other users can read the database.", f"Run `chmod -R go-rwx` on {engine.home}.")
    elif damage := engine.database.damage():
        yield Check(
            "home",
            False,
            f"The database is damaged: {damage}",
            "`xinhu backups` lists what `xinhu restore` can put back.",
        )
    elif engine.database.is_shared:
        yield Check("home", True, f"{engine.home} keeps its memories in {engine.database.name}, which answers.")
    else:
        yield Check("home", True, f"{engine.home} is sound.")
    if engine.settings_file.problem:
        yield Check("settings", False, engine.settings_file.problem, "Correct the file.")
    if not finish_erasing(engine.database):
        advice = "Close any other program that has the database open, free some disk space, and run this again."
        yield Check("erase", False, "Erased text is still in the database's or the home's files.", advice)
    engine.tend_mirror()
    for problem in engine.keeper.problems:
        yield Check("mirror", False, problem, "Correct it, and run `xinhu mirror`.")
    if engine.settings_file.current.backup_days:
        yield _backup(call)


def _backup(call: Call) -> Check:
    try:
        call.engine.keeper.back_up()
    except StoreError as error:
        return Check("backups", False, "Today's backup cannot be made.", str(error))
    made = keeping.backups(call).backups
    return Check("backups", True, f"{len(made)}, the last of {made[0].at:%Y-%m-%d %H:%M}." if made else "None yet.")


def _model(call: Call) -> Check:
    from xinhu.language.encoding.loader import load_encoder
    from xinhu.settings import NO_MODEL

    settings = call.engine.settings_file.current.encoder_in_use
    if settings.model == NO_MODEL:
        return Check("model", True, "Switched off: recall is by words only.")
    try:
        encoder = load_encoder(settings.model_copy(update={"download": False}), call.progress)
        encoder.encode(["check"])
    except EncoderError as error:
        return Check("model", False, "Recall is by words only.", str(error))
    check = Check("model", True, f"{settings.model} works.")
    if waiting := len(call.engine.backlog(encoder)):
        return replace(check, advice=f"{waiting:,} memories have no vectors yet. `xinhu model fetch` makes them now.")
    return check


def _stable(call: Call) -> Iterator[Check]:
    engine, place = call.engine, call.mind.place()
    with engine.database.read() as connection:
        unread = engine.persona(connection, place.view, place.mind, None).problem
    if unread:
        advice = f"Cards are not in the shared database. Copy `personas/` from the other home into {engine.home}."
        yield Check("persona", False, unread, advice if engine.database.is_shared else "")
    for problem in call.mind.stable_problems():
        if problem != unread:
            advice = "Shorten the card (`xinhu persona`), or forget some rules (`xinhu list --kind rule`)."
            yield Check("stable text", False, problem, advice)


def _sleep(call: Call) -> Iterator[Check]:
    if not (chain := reflecting.continuity(call)).ok:
        yield Check(
            "continuity", False, chain.text, "If you put back a copy yourself, run `xinhu continuity --accept`."
        )
    if (model := llm.llm(call)).enabled:
        advice = "Memory works without it. Check the `llm` settings, or choose a stronger model."
        yield Check("optional model", not model.problem, model.text, advice if model.problem else "")


def _service(home: Path) -> Check:
    from xinhu.hosts import service

    address = service.find(home)
    if address is None:
        return Check("service", True, "Not running. A host starts it when it is needed.")
    advice = f"Run `xinhu stop`; an open host starts a new one. Its log is {home / service.LOG_FILE}."
    if not service.answers(address):
        return Check("service", False, f"Process {address.pid} does not answer.", advice)
    if address.version != service.version():
        return Check("service", False, "It runs another version of Xinhu than this command.", advice)
    return Check("service", True, f"Running on port {address.port} as process {address.pid}.")
