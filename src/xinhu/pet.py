"""The facade's half that a pet or the dashboard watches."""

from dataclasses import replace
from datetime import datetime

from xinhu.companion import actions, assets, heartbeat
from xinhu.companion.actions import Action
from xinhu.companion.expression import INTERACTIONS, LOOKS, Manner, pitch_of
from xinhu.companion.stage import Cue, Stage
from xinhu.engine import Engine
from xinhu.errors import NotFoundError
from xinhu.memory.places import Place
from xinhu.persona.traits import nearest_preset
from xinhu.temperament import Temperament
from xinhu.values import Emotion, Language
from xinhu.values.temper import Hints, Interaction

_ANSWERS = {"pet": "nuzzle", "feed": "eat"}
# Each repeat within a few minutes is felt less.
_HABITUATION = 0.5


class Pet:
    """A mind at one place and moment, as a pet shows it."""

    def __init__(self, engine: Engine, place: Place, now: datetime, language: Language | None = None) -> None:
        self._engine, self._mind, self._now = engine, place.view.mind, now
        self._settings = engine.settings_file.current
        self._temperament = Temperament(engine, place, None, now)
        persona = self._temperament.persona
        self.manner = Manner(persona.preset or nearest_preset(persona.traits), language or self._settings.language)
        self.stage = engine.company.stages.setdefault(place.mind, Stage(engine.database))

    def actions(self) -> list[Action]:
        with self._engine.database.read() as connection:
            return actions.load(connection, assets.kept(self._engine.home))

    def look(self) -> Hints:
        """What it shows now. This sets nothing off."""
        feeling, cue = self._temperament.feeling(), self.stage.cue(self._now)
        (expression, animation), line = LOOKS[feeling.emotion], self.manner.line(feeling.emotion)
        asset = cue.asset if cue and cue.reason == "urge" else self._favourite(feeling.emotion)
        return Hints(
            emotion=feeling.emotion,
            intensity=feeling.intensity,
            expression=expression,
            animation=_ANSWERS.get(cue.reason, animation) if cue else animation,
            line=cue.line if cue else line,
            feeling_line=line,
            pitch=pitch_of(feeling.valence, feeling.arousal),
            tone=self.manner.tone,
            affinity=feeling.affinity,
            affinity_level=feeling.affinity_level,
            asset=asset and f"/assets/{asset}",
            cue=cue.at if cue else None,
            reason=cue.reason if cue else "feeling",
        )

    def watch(self) -> Hints:
        """A pet is on the screen: let the heart beat, and act if the urge is strong."""
        self._require_on()
        with self.stage.lock:
            self.stage.give_up_waiting(self._now)
            self.beat()
            if self._settings.pet.autonomy and not heartbeat.is_quiet(self._settings.heartbeat, self._now):
                feeling = self._temperament.feeling()
                if action := self.stage.urge(feeling, self.actions, self._now):
                    self.stage.show(Cue(self._now.timestamp(), "urge", self.manner.line(feeling.emotion), action.file))
        return self.look()

    def beat(self) -> None:
        settings, database = self._settings.heartbeat, self._engine.database
        with self.stage.lock:
            if self.stage.cue(self._now) or not self.stage.beats(self._now):
                return
            if settings.thoughts:
                heartbeat.think(database, self._mind, settings, self._now)
            if remark := heartbeat.speak_up(database, self._mind, settings, self._now, self.manner.language):
                self.stage.show(Cue(self._now.timestamp(), remark.cause, remark.text, quotes=remark.id))

    def interact(self, kind: Interaction) -> Hints:
        self._require_on()
        with self.stage.lock:
            repeats, shown = self.stage.admit(kind, self._now), self._temperament.feeling().emotion
            self.stage.reward(kind, next(item for item in self.actions() if item.id == shown), self._now)
            if self._settings.feeling.enabled:
                stance, bearing = INTERACTIONS[kind]
                self._temperament.bear(
                    replace(bearing, magnitude=bearing.magnitude / (1 + _HABITUATION * repeats)), stance
                )
            self.stage.show(Cue(self._now.timestamp(), kind, self.manner.answer(kind)))
        return self.look()

    def announce(self, line: str) -> None:
        self.stage.show(Cue(self._now.timestamp(), "asked", line))

    def _favourite(self, emotion: Emotion) -> str | None:
        fitting = (item for item in self.actions() if item.file and item.emotion == emotion and not item.is_retired)
        return best.file if (best := max(fitting, key=lambda item: item.weight, default=None)) else None

    def _require_on(self) -> None:
        if self._settings.pet.enabled == "off":
            raise NotFoundError("Pets are switched off. `xinhu config pet.enabled auto` switches them on.")
