"""`fullcycle models`"""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from fullcycle.cli.output import AsJson, print_json, print_table, say
from fullcycle.errors import FullcycleError
from fullcycle.release.catalogue import catalogue, objections, timeline
from fullcycle.release.export import export_version
from fullcycle.release.history import Mode
from fullcycle.release.loading import load
from fullcycle.release.pruning import prunable, prune_cache, prune_versions
from fullcycle.release.registry import Registry
from fullcycle.workspace import Workspace

models = typer.Typer(help="List, promote, roll back and export versions.", no_args_is_help=True)


def _number(text: str) -> int:
    if not (digits := str(text).lower().removeprefix("v")).isdecimal():
        raise typer.BadParameter(f"{text!r} is not a version, such as 3 or v3.")
    return int(digits)


_VERSION = typer.Argument(parser=_number, metavar="VERSION", help="Such as 3 or v3.")
Reason = Annotated[str, typer.Option(help="Why. It is kept in the history.")]
_share = partial(typer.Option, min=0.0001, max=1, metavar="SHARE")
_DAY = "%Y-%m-%d %H:%M"


@models.command("list")
def list_versions(as_json: AsJson = False) -> None:
    """Every version, with its state and its test result."""
    entries = catalogue(_registry())
    if as_json:
        return print_json(entries)
    if not entries:
        return say("The registry is empty. Run `dvc repro`.")
    rows = [(f"v{e.version}", e.state, f"{e.created:{_DAY}}", e.model, e.result) for e in entries]
    return print_table(["Version", "State", "Made (UTC)", "Model", "On its test rows"], rows)


@models.command()
def show(version: Annotated[int, _VERSION], as_json: AsJson = False) -> None:
    """What a version was made from. With --json, its settings too."""
    found = _registry().version(version)
    if as_json or not (lineage := found.lineage):
        return print_json(found)
    changed = f", with changes to {', '.join(lineage.uncommitted)}" if lineage.uncommitted else ""
    libraries = ", ".join(f"{name} {number}" for name, number in lineage.libraries.items())
    rows = [("Made (UTC)", f"{found.created:{_DAY}}"), ("Bundle", found.digest)]
    rows += [("Commit", f"{lineage.commit or 'none'}{changed}"), *lineage.data.items()]
    return print_table(None, [*rows, ("Libraries", libraries)])


@models.command()
def history(as_json: AsJson = False) -> None:
    """Who promoted, tried or rolled back what, and why."""
    steps = timeline(_registry().history())
    if as_json:
        return print_json(steps)
    rows = [(f"{s.at:{_DAY}}", s.action, f"v{s.version}", s.by, s.reason) for s in steps]
    return print_table(["When (UTC)", "Action", "Version", "By", "Why"], rows)


@models.command()
def promote(
    version: Annotated[int, _VERSION],
    reason: Reason = "",
    canary: Annotated[float | None, _share(help="It answers this share first.")] = None,
    shadow: Annotated[float | None, _share(help="It scores this share, unseen.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Even if the gate held it.")] = False,
    manual: Annotated[bool, typer.Option("--manual", help="Leave a trial's end to me.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a version live: at once, or after a trial on a share of requests."""
    registry = _registry()
    if canary and shadow:
        raise FullcycleError("Give --canary or --shadow, not both.")
    with registry.changing():
        live = registry.history().live
        load(registry.bundle(registry.version(version).number))
        never_answers = shadow and manual
        if version != live and not never_answers and (against := objections(registry, version)):
            if not (force and reason):
                raise FullcycleError(
                    f"The gate held v{version} back. {against} To release it all the same, "
                    "add --force, and say why with --reason."
                )
            reason = f"{reason} Forced past the gate: {against}"
        reason = reason or ("Put on trial by hand." if canary or shadow else "Promoted by hand.")
        if share := canary or shadow:
            mode: Mode = "canary" if canary else "shadow"
            registry.start_trial(version, mode, share, reason, automatic=not manual)
        elif version != live:
            # Going back by number is a rollback too, which a later run must not undo.
            registry.make_live(
                version, "rollback" if live and version < live else "promote", reason
            )
    _report(registry, as_json)


@models.command()
def rollback(reason: Reason = "Rolled back by hand.", as_json: AsJson = False) -> None:
    """Go back to the version that was live before. Later runs leave it so."""
    registry = _registry()
    with registry.changing():
        registry.roll_back(reason)
    _report(registry, as_json)


@models.command()
def trial(as_json: AsJson = False) -> None:
    """How the canary or shadow compares with the live model."""
    standing = resolve_name("fullcycle.monitoring.trial:trial_standing")(Workspace.find())
    if as_json:
        return print_json(standing)
    return say(standing.summary if standing else "No version is on trial.")


@models.command()
def withdraw(reason: Reason = "Withdrawn by hand.", as_json: AsJson = False) -> None:
    """End the trial of a canary or shadow without promoting it."""
    registry = _registry()
    with registry.changing():
        registry.withdraw_trial(reason)
    _report(registry, as_json)


@models.command()
def export(
    out: Annotated[Path, typer.Argument(help="A new folder.")] = Path("export"),
    version: Annotated[
        int | None, typer.Option(parser=_number, help="If not the live one.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a folder that serves a version with only light requirements, and its Dockerfile."""
    number = _registry().chosen(version)
    requirements = export_version(Workspace.find(), number, out)
    if as_json:
        return print_json({"version": number, "out": out, "requirements": requirements})
    return say(f"Wrote v{number} to {out}. {out / 'README.md'} says how to serve it.")


@models.command()
def prune(
    keep: Annotated[int, typer.Option(min=0, help="How many of the newest to keep.")] = 5,
    cache: Annotated[bool, typer.Option("--cache", help="Prune DVC's cache too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete old versions, but never the live one, its fallback, or one on trial."""
    workspace = Workspace.find()
    gone = [each.number for each in (prunable if dry_run else prune_versions)(workspace, keep)]
    if cache and not dry_run:
        prune_cache(workspace)
    if as_json:
        return print_json({"pruned": gone, "dry_run": dry_run})
    names = ", ".join(f"v{number}" for number in gone) or "no version"
    return say(f"{'Would delete' if dry_run else 'Deleted'} {names}.")


def _registry() -> Registry:
    return Registry(Workspace.find().registry)


def _report(registry: Registry, as_json: bool) -> None:
    now = registry.history()
    if as_json:
        return print_json({"live": now.live, "trial": now.trial})
    say(f"v{now.live} is live.")
    if on := now.trial:
        say(f"v{on.version} is a {on.mode} on {100 * on.share:g}% of requests.")
    return None
