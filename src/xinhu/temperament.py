"""The facade's feeling and judging half."""

from collections.abc import Sequence
from datetime import datetime

from xinhu.affect import appraisal, knobs
from xinhu.affect.state import Event, State, at_rest
from xinhu.context.opening import standing
from xinhu.engine import Engine
from xinhu.errors import InputError
from xinhu.judgment import judge as judging
from xinhu.judgment.outcomes import outcomes_in
from xinhu.language.sentiment import Sentiment, sentiment_of
from xinhu.memory import feelings
from xinhu.memory.places import Place
from xinhu.persona import traits
from xinhu.persona.selection import Persona
from xinhu.values.temper import Appraisal, Feeling, Judgment, Knobs, Option, Stakes, Stance, Traits

_READ_CHARS = 600


class Temperament:
    """A mind at one place and moment."""

    def __init__(self, engine: Engine, place: Place, session: str | None, now: datetime) -> None:
        self._engine, self._place, self._now = engine, place, now
        with engine.database.read() as connection:
            self.persona: Persona = engine.persona(connection, place.view, place.mind, session)
            self._heart = self.persona.heart(place.view)
            self._state = feelings.current(connection, self._heart, now) if self._heart else None

    @property
    def traits(self) -> Traits:
        return traits.drifted(self.persona.traits, self._state.drift if self._state else {})

    def feeling(self) -> Feeling:
        state: State = self._state or at_rest(traits.rest_of(self.traits), 0)
        tuned = knobs.knobs_of(state)
        levels = {
            "intensity": state.intensity,
            "valence": state.affect.valence,
            "arousal": state.affect.arousal,
            "dominance": state.affect.dominance,
            "mood": state.mood.valence,
            **{name: getattr(state, name) for name in ("energy", "focus", "intimacy", "affinity")},
        }
        return Feeling(
            emotion=state.emotion,
            modulators={name: round(level, 3) for name, level in state.modulators.items()},
            affinity_level=state.affinity_level,
            scene=state.stage.scene,
            knobs=Knobs(round(tuned.length, 3), round(tuned.warmth, 3), round(tuned.patience, 3)),
            traits=self.traits,
            **{name: round(level, 3) for name, level in levels.items()},
        )

    def appraise(self, text: str) -> Appraisal:
        read = self._read(text)
        bearing = appraisal.of_message(read)
        return Appraisal(
            read.valence, round(appraisal.arousal_of(bearing), 3), appraisal.emotion_of(bearing), read.stance
        )

    def undergo(self, text: str) -> None:
        self.bear(appraisal.of_message(self._read(text)))

    def bear(self, bearing: appraisal.Bearing, stance: Stance = "plain") -> None:
        """Let an event move the state. It is no human's message, so it fires no reflex."""
        if self._heart is None:
            raise InputError("Feeling is switched off.")
        event = Event(self._now.timestamp(), "other", bearing, self._heart.rest, stance=stance)
        with self._engine.database.write() as connection:
            self._state = feelings.feel(connection, self._heart, feelings.last_state(connection, self._heart), event)

    def judge(self, question: str, options: Sequence[Option], stakes: Stakes) -> Judgment:
        def remembered(text: str) -> list[judging.Outcome]:
            with self._engine.searching(self._place, text, None, self._now) as ready:
                return outcomes_in(ready.connection, ready.index, ready.search)

        with self._engine.index(self._place, None) as index:
            rules = [item for item in standing(index.special.values(), self._now) if item.kind in ("rule", "taboo")]
        return judging.judge(question, options, stakes, remembered, rules, traits.temper_of(self.traits), self._state)

    def _read(self, text: str) -> Sentiment:
        return sentiment_of(text, *self._engine.vector_of(text[:_READ_CHARS]))
