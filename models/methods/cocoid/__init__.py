from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    pass
