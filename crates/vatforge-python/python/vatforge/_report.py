"""The shapes of the JSON report. A report may have more keys than these."""

from __future__ import annotations

from typing import Literal, TypedDict


class Finding(TypedDict):
    rule: str
    severity: Literal["note", "warning", "error"]
    count: int
    message: str
    fix: str


class ClipInfo(TypedDict):
    name: str
    duration: float
    frames: int
    loop: bool


class _Cast(TypedDict, total=False):
    #: The further packages of a bake with ``cast``, each with its own findings.
    cast: list[Asset]


class Asset(_Cast):
    #: Of the package's manifest.
    path: str
    findings: list[Finding]
    #: Such as ``gpuBytes``, and ``maxError`` in metres. One that was not measured is absent.
    metrics: dict[str, float]
    clips: list[ClipInfo]
