"""Something worth telling the user. The dashboard owns the sentences."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    code: str
    evidence: dict[str, Any] = field(default_factory=dict)
    fix: dict[str, Any] = field(default_factory=dict)  # changes to the Experiment; empty if no setting would help
