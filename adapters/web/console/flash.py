"""Carries what a form led to across its redirect, where that is too long or secret for an address.

A result is encrypted under the session's secret. Each name holds only the latest, so going back to
an earlier page does not report what has since been undone.
"""

import secrets
from datetime import timedelta
from typing import Any

from fastapi import Request

from adapters.web.console import site
from memory_core.admin import sealed, sign_in


def keep(request: Request, name: str, value: object, life: timedelta = sign_in.SESSION_LIFE) -> str:
    """Return what to put in the address as `result`."""
    label = secrets.token_hex(4)
    sealed.put(site.runtime(request), _secret(request, name), [label, value], life)
    return label


def addressed(request: Request, name: str) -> Any:
    """The one that the address names, or None."""
    wanted = request.query_params.get("result")
    found = wanted and sealed.find(site.runtime(request), _secret(request, name))
    return found[1] if found and found[0] == wanted else None


def latest(request: Request, name: str) -> Any:
    found = sealed.find(site.runtime(request), _secret(request, name))
    return found[1] if found else None


def _secret(request: Request, name: str) -> str:
    return f"{name}:{request.cookies[site.SESSION]}"
