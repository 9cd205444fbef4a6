"""What a training run is asked to do, and its record."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    minutes: float = 10.0
    """In all, counting earlier sittings."""
    generations: int | None = None
    lessons: int = 0
    """Games by the game's own search, to learn from first."""
    games: int = 256
    """In a generation."""
    simulations: int = 24
    blocks: int = 4
    channels: int = 32
    batch: int = 128
    reuse: float = 6.0
    """How often an example is fitted, on average."""
    gate_games: int = 96
    seed: int = 0


@dataclass(frozen=True)
class Generation:
    number: int
    seconds: float
    """Since training began."""
    games: int
    examples: int
    """Both in all."""
    policy_loss: float
    value_loss: float
    score: float
    """Against the best network before it, which it replaces at 0.5 or more."""
    elo: float
    """The best network's, over the run's first. Gating makes it a little too high."""
