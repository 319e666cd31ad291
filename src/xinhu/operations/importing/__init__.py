"""Bringing in minds, memories and conversations from files."""

from datetime import tzinfo
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from xinhu.errors import EncoderError, InputError
from xinhu.operations import keeping
from xinhu.operations.importing.job import Imported, Job
from xinhu.operations.registry import PERSON, Call, operation
from xinhu.values import Scope

__all__ = ["Imported", "import_"]


@operation(PERSON, in_process=True, positional=("path",))
def import_(
    call: Call,
    path: Annotated[
        Path | None, "A file or a folder, such as ~/.dsh. Without one, list what is on this machine."
    ] = None,
    timezone: Annotated[str | None, "The zone of times that name none, such as Asia/Shanghai."] = None,
    scope: Annotated[Scope | None, "For memories of no one project. By default they keep the reach they had."] = None,
    dry_run: Annotated[bool, "Say what would be imported, and import nothing."] = False,
) -> Imported:
    """Import a mind, another program's memories, or conversations. Running it again adds only what is new."""
    from xinhu.operations.importing import finding

    if path is None:
        return Imported(found=finding.on_this_machine(call))
    job = Job(call, keeping.whole(path), _zone(timezone), scope, Imported(dry_run=dry_run))
    if not job.path.exists():
        raise InputError(f"{job.path} does not exist.")
    _import_all(job)
    if not dry_run:
        try:
            call.engine.encode_all()
        except EncoderError as error:
            job.result.degraded.append(f"Recall is by words only for now. {error}")
        call.engine.digest_all()
    return job.result


def _import_all(job: Job) -> None:
    from xinhu.operations.importing import finding

    if source := finding.source_of(job.path):
        source.take_in(job, job.path)
    elif job.path.is_dir():
        job.each(finding.within(job.path, job.result.skipped))
        job.result.advice += [f"Also found {item.source}: {item.command}" for item in finding.near(job.call, job.path)]
    else:
        raise InputError(f"{job.path} is not a regular file.")


def _zone(name: str | None) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError) as error:
        raise InputError(f"{name!r} is no time zone. Use a name such as Asia/Shanghai or UTC.") from error
