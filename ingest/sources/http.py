"""The one HTTP client. It says who it is, gives up in bounded time, and waits when told to."""

import math
import time
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib import metadata
from typing import Any, Self

import httpx

from ingest import limits
from ingest.items import BadInput
from ingest.sources import chunks
from ingest.sources.chunks import Chunks

ATTEMPTS = 5
FIRST_WAIT = 1.0
# A server that asks for more than this is better tried again by a later `sync`.
LONGEST_WAIT = 3700.0
TIMEOUT = httpx.Timeout(60.0, connect=15.0)
REDIRECTS = 10
PASSING_FAULTS = frozenset({408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})


class Interrupted(BadInput):
    """A connection failed or an answer broke off. Asking again may help."""


def sleep(seconds: float) -> None:
    """All waiting is done here."""
    time.sleep(seconds)


class Client:
    """Makes one request at a time. `headers` go only to the origin that was asked first."""

    def __init__(self, notify: Callable[[str], None], headers: Mapping[str, str] | None = None) -> None:
        self._notify = notify
        self._headers = dict(headers or {})
        self._home: httpx.URL | None = None
        agent = f"reviewkb/{metadata.version('reviewkb')} (code review archive reader)"
        self._client = httpx.Client(headers={"User-Agent": agent, "Accept-Encoding": "gzip"}, timeout=TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def request(
        self, method: str, url: str, *, retry: Collection[int] = PASSING_FAULTS, **options: Any
    ) -> httpx.Response:
        """The answer, read whole, whatever its status. `options` are httpx's: params, json, headers...

        Failed connections and the statuses in `retry` are tried again; after the last try a failed
        connection raises BadInput, and a status is returned.
        """
        return self._persist(lambda: _whole(self._follow(method, url, options)), url, retry)

    def open(self, method: str, url: str, **options: Any) -> httpx.Response:
        """Like `request`, but the answer is still to be read with `body`, or closed."""
        return self._persist(lambda: self._follow(method, url, options), url, PASSING_FAULTS)

    def wait(self, seconds: float, reason: str) -> None:
        """Sleeps, and tells the user why."""
        if seconds > LONGEST_WAIT:
            raise BadInput(f"{reason}; the server asks to wait {seconds / 60:,.0f} minutes, so try later")
        span = f"{math.ceil(seconds)} s" if seconds < 120 else f"{seconds / 60:.0f} min"
        self._notify(f"{reason}; waiting {span}")
        sleep(seconds)

    def _persist(self, ask: Callable[[], httpx.Response], url: str, retry: Collection[int]) -> httpx.Response:
        for attempt in range(ATTEMPTS - 1):
            pause = FIRST_WAIT * 2**attempt
            try:
                response = ask()
            except Interrupted as error:
                self.wait(pause, str(error))
                continue
            if response.status_code not in retry:
                return response
            response.close()
            asked = retry_after(response)
            if asked is None and response.status_code == 429:
                # Rate limits are counted over tens of seconds.
                pause *= 10
            self.wait(pause if asked is None else asked, refusal(response))
        return ask()

    def _follow(self, method: str, url: str, options: dict[str, Any]) -> httpx.Response:
        try:
            request = self._client.build_request(method, url, **options)
            self._home = self._home or request.url
            for _ in range(REDIRECTS + 1):
                response = self._send(request)
                if response.next_request is None:
                    return response
                response.close()
                request = response.next_request
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError) as error:
            # The error's own text may quote a header, and so a token.
            raise BadInput("not a valid URL or header") from error
        raise BadInput(f"{request.url.host} redirects without end")

    def _send(self, request: httpx.Request) -> httpx.Response:
        for name, value in self._headers.items():
            if self._is_home(request.url):
                request.headers[name] = value
            else:
                request.headers.pop(name, None)
        try:
            return self._client.send(request, stream=True)
        except (
            httpx.TimeoutException,
            httpx.NetworkError,
            httpx.RemoteProtocolError,
            httpx.ProxyError,
        ) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise BadInput(f"the certificate of {request.url.host} cannot be verified") from error
            raise Interrupted(f"cannot reach {request.url.host}: {_why(error)}") from error

    def _is_home(self, url: httpx.URL) -> bool:
        home = self._home
        return home is not None and (url.scheme, url.host, url.port) == (home.scheme, home.host, home.port)


def body(response: httpx.Response) -> Chunks:
    """The content of an answer from `Client.open`, as it arrives. Closes the answer."""
    from ingest.sources import archives

    # httpx would expand each piece without any bound.
    packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
    return archives.decompressed("gzip", _raw(response)) if packed else _raw(response)


def _raw(response: httpx.Response) -> Chunks:
    try:
        for chunk in response.iter_raw():
            if response.num_bytes_downloaded > limits.HTTP_ANSWER_BYTES:
                raise BadInput(f"the answer is {chunks.too_large(limits.HTTP_ANSWER_BYTES)}")
            yield chunk
    except httpx.TransportError as error:
        raise Interrupted(f"the answer of {response.url.host} broke off: {_why(error)}") from error
    finally:
        response.close()


def _whole(response: httpx.Response) -> httpx.Response:
    try:
        content = chunks.joined(body(response), limits.HTTP_PAGE_BYTES)
    finally:
        response.close()
    headers = response.headers.copy()
    headers.pop("Content-Encoding", None)
    return httpx.Response(response.status_code, headers=headers, content=content, request=response.request)


def refusal(response: httpx.Response) -> str:
    """An unwanted status in words."""
    phrase = httpx.codes.get_reason_phrase(response.status_code)
    return f"{response.url.host} answered {response.status_code} {phrase}".rstrip()


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    value = response.headers.get("Retry-After", "").strip()
    try:
        seconds = float(value)
    except ValueError:
        try:
            moment = parsedate_to_datetime(value)
        except (ValueError, OverflowError):
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return max(seconds, 0.0) if math.isfinite(seconds) else None


def _why(error: httpx.TransportError) -> str:
    return "timed out" if isinstance(error, httpx.TimeoutException) else str(error) or type(error).__name__
