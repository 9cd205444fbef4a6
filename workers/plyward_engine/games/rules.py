"""The `rules` of a request, read and checked as a game asks for them."""

from collections.abc import Mapping, Sequence

from plyward_engine.errors import InputError, quoted

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Rules:
    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self._given = {name.strip().lower(): text.strip() for name, text in (given or {}).items()}
        self._asked: list[str] = []

    def number(self, name: str, default: float, least: float, most: float, step: float) -> float:
        text = self._take(name) or str(default)
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            raise self.fault(name, f"{quoted(text)} is not a number") from None
        if not least <= value <= most or value % step:
            raise self.fault(
                name, f"must be from {least:g} to {most:g} in steps of {step:g}, not {value:g}"
            )
        return value

    def whole(self, name: str, default: int, least: int, most: int) -> int:
        return int(self.number(name, default, least, most, 1))

    def choice(self, name: str, default: str, choices: Sequence[str]) -> str:
        text = (self._take(name) or default).lower()
        if text not in choices:
            raise self.fault(name, f"{quoted(text)} is not one of {', '.join(choices)}")
        return text

    def flag(self, name: str) -> bool:
        return _TRUTHS[self.choice(name, "false", list(_TRUTHS))]

    def refuse_unread(self, game: str) -> None:
        for name, text in self._given.items():
            if name not in self._asked:
                known = f"only {', '.join(self._asked)}" if self._asked else "no rules to set"
                cause = f"{quoted(f'{name}={text}')} is not supported: {game} has {known}"
                raise InputError("position.rules", cause)

    @staticmethod
    def fault(name: str, cause: str) -> InputError:
        return InputError(f"position.rules[{name}]", cause)

    def _take(self, name: str) -> str | None:
        self._asked.append(name)
        return self._given.get(name)
