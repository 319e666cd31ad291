"""The mind behind a dsh-pet."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, cast

from xinhu.errors import InputError, TooOftenError
from xinhu.operations.companion import pet_of
from xinhu.operations.registry import HOST, Call, Done, operation
from xinhu.values.temper import Hints, Interaction

if TYPE_CHECKING:
    from xinhu.engine import Engine


@operation(HOST, scoped=False)
def dsh_web(call: Call, port: Annotated[int, "The port of DSH's web server on this machine."]) -> Done:
    """Have the service look there for dsh-pet."""
    if not 0 < port < 2**16:
        raise InputError("That is no port.")
    drive_pet(call.engine, f"http://127.0.0.1:{port}")
    return Done("Looking.")


def drive_pet(engine: Engine, host_url: str = "") -> None:
    """Start the bridge, if there is anywhere to look for a pet."""
    settings = engine.settings_file.current.pet
    if settings.enabled != "off" and (host_url or settings.url):
        from xinhu.companion.bridge import Bridge

        engine.company.drive(lambda: Bridge(engine.settings_file, Brain(engine)), host_url)


class Brain:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def hints(self, *, speaks: bool) -> Hints:
        pet = pet_of(self._call())
        return pet.watch() if speaks else pet.look()

    def is_quiet(self) -> bool:
        from xinhu.companion.heartbeat import is_quiet

        return is_quiet(self._engine.settings_file.current.heartbeat, self._call().mind.now())

    def keep_remark(self) -> None:
        pet_of(call := self._call()).stage.prolong(call.mind.now())

    def choose(self, item: str) -> None:
        from xinhu.hosts import service
        from xinhu.operations.dashboard import household, opening
        from xinhu.operations.reflecting import lake

        call = self._call()
        if item == "panel":
            if address := service.find(self._engine.home):
                opening.open_dashboard(address, {"mind": call.mind.place().mind})
        elif item == "sleep":
            call.mind_in(household.locate(call).workspace).sleep()
            (pet := pet_of(call)).announce(pet.manner.words["slept"])
        elif item == "status":
            pet, count = pet_of(call), sum(band.memories for band in lake(call, 1, all_workspaces=True).bands)
            pet.announce(pet.manner.words["status"].format(line=pet.look().feeling_line, count=count))
        else:
            with suppress(TooOftenError):
                pet_of(call, create=True).interact(cast(Interaction, item))

    def address_of(self, asset: str) -> str | None:
        from xinhu.hosts import service

        address = service.find(self._engine.home)
        return f"http://127.0.0.1:{address.port}{asset}" if address else None

    def _call(self) -> Call:
        return Call(lambda: self._engine, self._engine.settings_file.current.pet.mind)
