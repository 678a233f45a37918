"""The one HTTP client. It says who it is, gives up in bounded time, and waits when told to."""

import math
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from importlib import metadata
from typing import IO, Any, Self

import httpx

from ingest import limits
from ingest.items import BadInput
from ingest.streams import archives, chunks
from ingest.streams.chunks import Chunks

ATTEMPTS = 5
FIRST_WAIT = 1.0
# A server that asks for more than this is better tried again by a later `sync`.
LONGEST_WAIT = 3700.0
TIMEOUT = httpx.Timeout(60.0, connect=15.0)
REDIRECTS = 10
TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})

_certificates = cache(httpx.create_ssl_context)


class Interrupted(BadInput):
    """A connection failed or an answer broke off. Asking again may help."""


class BrokenOff(Interrupted):
    """An answer began, and did not end."""


class Refused(BadInput):
    """A server answered with an error's status. `details` are its own words, and our advice."""

    def __init__(self, response: httpx.Response, *details: str | None) -> None:
        super().__init__("; ".join(filter(None, [refusal(response), *details])))
        self.status = response.status_code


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
        usual = {"User-Agent": agent, "Accept-Encoding": "gzip"}
        try:
            self._client = httpx.Client(headers=usual, timeout=TIMEOUT, verify=_certificates())
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise BadInput("the proxy or certificate settings in the environment cannot be used") from error
        self._connected = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def request(
        self, method: str, url: str, *, retry: Collection[int] = TRANSIENT_STATUSES, **options: Any
    ) -> httpx.Response:
        """The answer, read whole, whatever its status. `options` are httpx's: params, json, headers...

        Failed connections and the statuses in `retry` are tried again; after the last try a failed
        connection raises BadInput, and a status is returned.
        """
        return self._with_retries(lambda: _whole(self._follow(method, url, options)), retry)

    def save(self, method: str, url: str, file: IO[bytes], **options: Any) -> httpx.Response:
        """Like `request`, but the content goes into `file`. If it breaks off for good, a part is there."""

        def ask() -> httpx.Response:
            response = self._follow(method, url, options)
            file.seek(0)
            file.truncate()
            with closing(response):
                self._announce(response)
                for chunk in _content(response):
                    file.write(chunk)
            return response

        return self._with_retries(ask, TRANSIENT_STATUSES)

    def peek(self, method: str, url: str, **options: Any) -> tuple[httpx.Response, bytes]:
        """The status, headers and first bytes of an answer, asked for once."""
        with closing(self._follow(method, url, options)) as response:
            return response, chunks.peek(_content(response))[0]

    def wait(self, seconds: float, reason: str) -> None:
        """Sleeps, and tells the user why."""
        if seconds > LONGEST_WAIT:
            raise BadInput(f"{reason}; the server asks to wait {seconds / 60:,.0f} minutes, so try later")
        span = f"{math.ceil(seconds)} s" if seconds < 120 else f"{seconds / 60:.0f} min"
        self._notify(f"{reason}; waiting {span}")
        sleep(seconds)

    def _announce(self, response: httpx.Response) -> None:
        size = response.headers.get("Content-Length", "")
        if size.isdecimal() and 20 * limits.MEGABYTE < float(size) <= limits.HTTP_ANSWER_BYTES:
            self._notify(f"downloading {limits.in_words(int(size))} from {response.url.host}")

    def _with_retries(self, ask: Callable[[], httpx.Response], retry: Collection[int]) -> httpx.Response:
        for attempt in range(ATTEMPTS - 1):
            pause = FIRST_WAIT * 2**attempt
            try:
                response = ask()
            except Interrupted as error:
                # More likely a mistyped address than a server that will be back.
                if attempt and not self._connected and isinstance(error.__cause__, httpx.ConnectError):
                    raise
                self.wait(pause, str(error))
                continue
            if response.status_code not in retry:
                return response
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
        # The system would wrap such a number round, and call some other port.
        if not 0 < (request.url.port or 1) < 1 << 16:
            raise httpx.InvalidURL("no such port")
        for name, value in self._headers.items():
            if self._is_home(request.url):
                request.headers[name] = value
            else:
                request.headers.pop(name, None)
        try:
            response = self._client.send(request, stream=True)
        except (
            httpx.TimeoutException,
            httpx.NetworkError,
            httpx.RemoteProtocolError,
            httpx.ProxyError,
        ) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise BadInput(f"the certificate of {request.url.host} cannot be verified") from error
            raise Interrupted(f"cannot reach {request.url.host}: {_why(error)}") from error
        self._connected = True
        return response

    def _is_home(self, url: httpx.URL) -> bool:
        home = self._home
        return home is not None and (url.scheme, url.host, url.port) == (home.scheme, home.host, home.port)


def _content(response: httpx.Response) -> Chunks:
    """httpx would expand each piece without any bound, and fail on a label that is wrong."""
    if "gzip" not in response.headers.get("Content-Encoding", "").lower():
        return _raw(response)
    head, data = chunks.peek(_raw(response))
    return archives.decompressed("gzip", data) if head.startswith(b"\x1f\x8b") else data


def _raw(response: httpx.Response) -> Chunks:
    size = response.headers.get("Content-Length", "")
    announced = float(size) if size.isdecimal() else 0
    try:
        for chunk in response.iter_raw():
            if max(announced, response.num_bytes_downloaded) > limits.HTTP_ANSWER_BYTES:
                raise BadInput(f"the answer is {chunks.too_large(limits.HTTP_ANSWER_BYTES)}")
            yield chunk
    except httpx.TransportError as error:
        raise BrokenOff(f"the answer of {response.url.host} broke off: {_why(error)}") from error


def _whole(response: httpx.Response) -> httpx.Response:
    with closing(response):
        content = chunks.joined(_content(response), limits.HTTP_PAGE_BYTES)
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
