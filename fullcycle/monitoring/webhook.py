"""Posts alerts in the form that Slack's incoming webhooks take."""

import html
import os
import time

import httpx

from fullcycle.errors import FullcycleError
from fullcycle.reports.monitor import Alert

PAUSES = (0, 0.5, 2)
_MOST_LINES = 20
_PASSING_TROUBLE = (408, 429, 500, 502, 503, 504)


def post(setting: str, project: str, alerts: list[Alert]) -> None:
    """One message for all. The address is a secret, so no error repeats it."""
    url = os.environ.get(setting[1:], "") if setting.startswith("$") else setting
    if not url:
        raise FullcycleError(f"the environment has no {setting[1:]}")
    # A user's text must not become a link or a mention.
    lines = [html.escape(_line(project, alert), quote=False) for alert in alerts[-_MOST_LINES:]]
    if len(alerts) > _MOST_LINES:
        lines.append(f"And {len(alerts) - _MOST_LINES} more: see the dashboard.")
    for pause in PAUSES:
        time.sleep(pause)
        try:
            answer = httpx.post(url, json={"text": "\n".join(lines), "mrkdwn": False}, timeout=5)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = f"it could not be reached ({type(error).__name__})"
            continue
        if answer.is_success:
            return
        cause = f"it answered {answer.status_code}"
        if answer.status_code not in _PASSING_TROUBLE:
            break
    raise FullcycleError(cause)


def _line(project: str, alert: Alert) -> str:
    who = f"{project} v{alert.version}"
    return (
        f"Resolved, {who}: {alert.change}" if alert.resolved else f"Alert, {who}: {alert.message}"
    )
