"""Reads what a request to Jev needs: a safe address and a model's name from the environment, and the questions."""

import os
import tomllib
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from attrs import frozen

from graphlin.model.errors import UserError

DEFAULT_BASE_URL = "https://api.typesafe.ai"
DEFAULT_MODEL = "jev-1.13.0"
"""A fixed version and not an alias such as `jev-latest`, since thresholds do not carry over between models."""


@frozen
class JevEndpoint:
    url: str
    model: str
    is_local: bool


def configured_endpoint() -> JevEndpoint:
    base = os.environ.get("TYPESAFE_BASE_URL", "").strip().rstrip("/") or DEFAULT_BASE_URL
    model = os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip() or DEFAULT_MODEL
    try:
        parts = urlsplit(base)
        is_plain = parts.hostname and parts.port != 0 and not ("@" in parts.netloc or parts.query or parts.fragment)
    except ValueError:
        is_plain = False
    if not (is_plain and base.isprintable()):
        raise UserError("TYPESAFE_BASE_URL is not a plain address; give one such as https://host, with no credentials")
    is_local = _is_loopback(parts.hostname or "")
    if parts.scheme != "https" and not (parts.scheme == "http" and is_local):
        raise UserError("TYPESAFE_BASE_URL would send source in the clear; use https, or http on loopback")
    if not model.isprintable():
        raise UserError("TYPESAFE_DEFAULT_MODEL is not a model's name; correct or unset it")
    return JevEndpoint(f"{base}/v1/systemone", model, is_local)


@cache
def wording() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
