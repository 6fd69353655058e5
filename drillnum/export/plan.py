"""What one kind of model adds to the hand-written files of an export."""

from dataclasses import dataclass, field

import numpy as np

from drillnum.export.c_text import Source


@dataclass
class Plan:
    """The generated parts of an export. `code_bytes` and `stack_bytes` are bounds that the Cortex-M4 tests check."""

    prefix: str
    dtype: np.dtype  # of the weights
    declarations: Source = field(default_factory=Source)  # for the public header
    switches: Source = field(default_factory=Source)  # macros that the runtime reads
    constants: Source = field(default_factory=Source)
    vectors: Source = field(default_factory=Source)
    runtime: list[str] = field(default_factory=list)  # files under csrc/ for the unit to include
    code_bytes: int = 0
    stack_bytes: int = 0
    ram_bytes: int = 0

    def macro(self, name: str) -> str:
        return f"{self.prefix.upper()}_{name}"

    def publish(self, **sizes: object) -> None:
        """Define macros in the public header, with the prefix."""
        self.declarations.define(**{self.macro(name): value for name, value in sizes.items()})
