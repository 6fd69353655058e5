"""Run studies step by step, then write index.html and results.json."""

import json
import platform
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import drillnum
from drillnum._base.archive import digest, read_archive, write_archive
from drillnum._base.atomic import atomic_write
from drillnum._base.types import FilePath, Progress
from drillnum.backend.loader import compiled
from drillnum.report import Document, Section, Table, to_plain, write_page
from drillnum.reproduction.claims import RULE, Claim
from drillnum.reproduction.study import Budget, Context, Findings, Step, Study


@dataclass(frozen=True)
class Outcome:
    claims: Mapping[str, Sequence[Claim]]  # by study key
    warning: str | None  # a line for the user if the figures could not be drawn


class Reproduction:
    """Studies under one budget, written to one folder.

    The paper budget keeps each finished step in `folder/steps`, and a later run with the same data, settings, seed
    and version takes it from there.
    """

    def __init__(self, studies: Sequence[Study], budget: Budget, folder: FilePath) -> None:
        self.studies, self.budget, self.folder = studies, budget, Path(folder)

    def expected_seconds(self) -> float:
        """Roughly how long the steps that are not yet finished will take."""
        return sum(step.seconds for study in self.studies for step in study.steps if not self._is_kept(study, step))

    def run(self, progress: Progress = lambda done, total, note: None) -> Outcome:
        """Compute what is missing, and write both files."""
        (self.folder / "steps" if self.budget.name == "paper" else self.folder).mkdir(parents=True, exist_ok=True)
        total, done = self.expected_seconds(), 0.0
        findings: dict[str, Findings] = {}
        timings: dict[str, dict[str, float]] = {}
        for study in self.studies:
            results: dict[str, Any] = {}
            timings[study.key] = {}
            for step in study.steps:
                share = 0.0 if self._is_kept(study, step) else step.seconds
                within = _part_of(progress, done, share, total, f"{study.key}: {step.key}")
                results[step.key], timings[study.key][step.key] = self._run_step(study, step, results, within)
                done += share
            findings[study.key] = study.present(results)

        with atomic_write(self.folder / "results.json") as file:
            file.write(json.dumps(self._record(findings, timings), allow_nan=False) + "\n")
        progress(total, total, "drawing")
        warning = write_page(self._document(findings), self.folder / "index.html")
        return Outcome({key: found.claims for key, found in findings.items()}, warning)

    def _file(self, study: Study, step: Step) -> Path | None:
        if self.budget.name != "paper":
            return None
        name = digest(drillnum.__version__, self.budget.seeds, to_plain([study.checksums, study.settings]), step.key)
        return self.folder / "steps" / f"{study.key}-{name[:20]}.npz"

    def _is_kept(self, study: Study, step: Step) -> bool:
        file = self._file(study, step)
        return file is not None and file.exists()

    def _run_step(self, study: Study, step: Step, results: dict[str, Any], progress: Progress) -> tuple[Any, float]:
        """Return the step's result and the seconds that it took."""
        file = self._file(study, step)
        if file and file.exists():
            return read_archive(file)
        progress(0, 1, "")
        checkpoint = file.with_suffix(".checkpoint") if file else None
        began = time.perf_counter()
        outcome = step.work(Context(results, progress, checkpoint)), round(time.perf_counter() - began, 3)
        if file and checkpoint:
            write_archive(file, outcome)
            checkpoint.unlink(missing_ok=True)
        return outcome

    def _record(self, findings: Mapping[str, Findings], timings: Mapping[str, Mapping[str, float]]) -> Any:
        papers = {
            study.key: {
                "data": {"name": study.source.name, "simulated": study.source.simulated, "sha256": study.checksums},
                "settings": study.settings,
                "claims": [{**to_plain(claim), "verdict": claim.verdict} for claim in findings[study.key].claims],
                "sections": findings[study.key].sections,
            }
            for study in self.studies
        }
        run = {"budget": self.budget.name, "seeds": self.budget.seeds, "versions": _versions()}
        return to_plain({**run, "papers": papers, "timings_s": timings})

    def _document(self, findings: Mapping[str, Findings]) -> Document:
        header = ("Claim", "Protocol", "Measure", "Paper", "This run", "Verdict")
        claims = [
            Table(
                study.title,
                header,
                [
                    (c.statement, c.protocol, c.measure, c.printed, c.ours, c.verdict)
                    for c in findings[study.key].claims
                ],
                study.source,
                findings[study.key].caveat,
            )
            for study in self.studies
        ]
        records = [_settings_table(study) for study in self.studies]
        versions = ", ".join(f"{name} {number}" for name, number in _versions().items())
        sections = [
            Section("Claims and verdicts", [*claims, RULE]),
            *(section for study in self.studies for section in findings[study.key].sections),
            Section("Settings, data and versions", [*records, f"{versions}."]),
        ]
        summary = (
            f"Budget: {self.budget.name}. Seeds: {', '.join(map(str, self.budget.seeds))}. A value such as 1.5 ± 0.2 "
            "is the mean and standard deviation over seeds. The papers' printed values come from their own wells, and "
            "stand beside ours for comparison only. Every number is also in results.json."
        )
        return Document("drillnum: the papers, rerun", sections, summary)


def _part_of(progress: Progress, start: float, share: float, whole: float, name: str) -> Progress:
    """Turn a step's own progress into the run's."""
    return lambda done, total, note: progress(start + share * done / (total or 1), whole, f"{name} {note}")


def _settings_table(study: Study) -> Table:
    rows = [(name, str(value)) for name, value in study.settings.items()]
    rows += [(f"SHA-256 of {name}, as read", checksum) for name, checksum in study.checksums.items()]
    return Table(study.title, ("Setting", "Value"), rows, study.source)


def _versions() -> dict[str, str]:
    return {
        "drillnum": drillnum.__version__,
        "python": platform.python_version(),
        **{name: version(name) for name in ("numpy", "scipy", "pywavelets")},
        "kernels": "compiled" if compiled("_kernels") else "numpy",
    }
