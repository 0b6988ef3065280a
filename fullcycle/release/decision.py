"""Registers the candidate, and makes it live if it passes the gate and nobody chose otherwise."""

from functools import partial

from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.release.evidence import VERDICT, attach_evidence, keep_reports
from fullcycle.release.gate.verdict import Gate
from fullcycle.release.history import BY_GATE
from fullcycle.release.registry import Registry
from fullcycle.reports.deploy import DeployReport, Verdict
from fullcycle.workspace import Workspace


def decide(workspace: Workspace, registry: Registry) -> DeployReport:
    """Call it within `registry.changing()`."""
    manifest = Manifest.read(workspace.candidate / MANIFEST)
    evidence = partial(attach_evidence, workspace, manifest.data)
    number = registry.register(workspace.candidate, evidence)
    gate, live = Gate(workspace, manifest), registry.history().live
    if settled := _already_settled(registry, number, gate):
        return settled

    verdict, settings = gate.verdict(number, live), workspace.params.deploy
    keep_reports(workspace, registry.folder(number))
    verdict.write(registry.folder(number) / VERDICT)
    report = DeployReport(
        decision="held",
        version=live,
        candidate=number,
        reasons=verdict.reasons,
        checks=verdict.checks,
    )
    evidence_for = [c.reason for c in verdict.checks if c.name in ("baseline", "audit", "live")]
    reason = " ".join([BY_GATE, *evidence_for])
    if not verdict.passed:
        steps = [check.next_step for check in verdict.checks if check.next_step]
        report.next_steps = [*steps, f"To release it all the same, {_by_hand(number)}"]
    elif live and settings.rollout != "direct":
        registry.start_trial(number, settings.rollout, settings.share, reason)
        report.on_trial, report.reasons = True, [_on_trial(number, settings.rollout)]
    else:
        registry.make_live(number, "promote", reason)
        report.decision, report.version = "promoted", number
    return report


def _already_settled(registry: Registry, number: int, gate: Gate) -> DeployReport | None:
    history, stored = registry.history(), registry.folder(number) / VERDICT
    report = DeployReport(
        decision="unchanged",
        version=history.live,
        candidate=number,
        reasons=[],
        checks=Verdict.read(stored).checks if stored.exists() else [],
    )
    last = history.events[-1] if history.events else None
    if number == history.live:
        is_first = history.events[-1].replaced is None
        holding = [check for check in gate.standards(is_first) if check.holds]
        report.reasons = [f"v{number} is live, but would not pass now. {c.reason}" for c in holding]
        report.reasons = report.reasons or [f"v{number} is already live."]
        report.next_steps = [check.next_step for check in holding if check.next_step]
    elif history.trial and history.trial.version == number:
        report.on_trial, report.reasons = True, [_on_trial(number, history.trial.mode)]
        failures = [check.reason for check in gate.standards(is_first=False) if check.holds]
        if failures and history.trial.reason.startswith(BY_GATE):
            registry.withdraw_trial(f"It no longer passes the gate. {' '.join(failures)}")
            report.decision, report.on_trial, report.reasons = "held", False, failures
    elif history.withdrew(number):
        report.reasons = [f"v{number} was withdrawn. To bring it back, {_by_hand(number)}"]
    elif (
        last and not last.reason.startswith(BY_GATE) and registry.version(number).created < last.at
    ):
        report.reasons = [
            f"v{last.version} was chosen over v{number}, and the gate leaves that as it is. "
            f"To change it, {_by_hand(number)}"
        ]
    else:
        return None
    return report


def _by_hand(number: int) -> str:
    return f'run `fullcycle models promote {number} --force --reason "..."`.'


def _on_trial(number: int, mode: str) -> str:
    return f"v{number} passed the gate and is on trial as a {mode}. Its labels will decide."
