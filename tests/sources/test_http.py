import gzip
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from ingest import http, limits
from ingest.items import BadInput
from tests.servers import CUT_OFF, HANG_UP, STALL, Reply, Server


@pytest.fixture
def server():
    with Server(lambda call: Reply(body="the whole answer")) as server:
        yield server


def get(url, headers=None, notify=lambda line: None, **options):
    with http.Client(notify, headers) as client:
        return client.request("GET", url, **options)


def test_it_says_who_it_is(server):
    assert get(server.url).text == "the whole answer"
    assert server.calls[0].headers["user-agent"].startswith("reviewkb/")


def test_passing_faults_are_tried_again_ever_more_slowly(server, waits, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT", httpx.Timeout(0.5))
    server.fail(Reply(503), HANG_UP, CUT_OFF, STALL)
    notices = []
    assert get(server.url, notify=notices.append).text == "the whole answer"
    assert waits == [1, 2, 4, 8]
    assert notices[0] == "127.0.0.1 answered 503 Service Unavailable; waiting 1 s"
    assert notices[3] == "cannot reach 127.0.0.1: timed out; waiting 8 s"


def test_tries_are_bounded(server):
    server.fail(*[Reply(502)] * http.ATTEMPTS, *[HANG_UP] * http.ATTEMPTS)
    assert get(server.url).status_code == 502
    with pytest.raises(BadInput, match="cannot reach"):
        get(server.url)
    assert len(server.calls) == 2 * http.ATTEMPTS


def test_an_address_that_never_answered_is_given_up_soon(server, waits, monkeypatch):
    def refuse(*arguments, **options):
        raise httpx.ConnectError("Name or service not known")

    monkeypatch.setattr(httpx.Client, "send", refuse)
    with pytest.raises(BadInput, match="Name or service not known"):
        get(server.url)
    assert waits == [1]


def test_other_statuses_are_the_callers_business(server):
    server.fail(Reply(404), Reply(502))
    assert [get(server.url).status_code, get(server.url, retry=()).status_code] == [404, 502]
    assert len(server.calls) == 2


def test_retry_after_in_seconds_as_a_date_and_as_nonsense(server, waits):
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)
    server.fail(*(Reply(429, headers={"Retry-After": value}) for value in ("7", soon, "nan", "-3")))
    get(server.url)
    assert waits == [7, pytest.approx(300, abs=60), 40, 0]


def test_a_wait_of_a_day_is_refused(server, waits):
    server.fail(Reply(429, headers={"Retry-After": "86400"}))
    with pytest.raises(BadInput, match="asks to wait 1,440 minutes"):
        get(server.url)
    assert waits == []


def test_credentials_follow_a_redirect_only_within_their_origin(server):
    secrets = {"Authorization": "Bearer secret", "Api-Key": "secret"}
    with Server(lambda call: Reply(body="elsewhere")) as other:
        server.fail(Reply(302, headers={"Location": "/moved"}), Reply(302, headers={"Location": other.url}))
        with http.Client(print, secrets) as client:
            assert client.request("GET", server.url).text == "elsewhere"
            client.request("GET", other.url)
    assert [call.headers["api-key"] for call in server.calls] == ["secret", "secret"]
    assert "secret" not in str([call.headers for call in other.calls])


def test_a_malformed_token_is_not_printed(server):
    with pytest.raises(BadInput) as caught:
        get(server.url, {"Authorization": "Bearer secret\n"})
    assert "secret" not in str(caught.value)


def test_redirects_are_bounded():
    with Server(lambda call: Reply(302, headers={"Location": "/again"})) as server:  # noqa: SIM117
        with pytest.raises(BadInput, match="redirects without end"):
            get(server.url)


@pytest.mark.parametrize("body", [gzip.compress(b"text"), b"text"])
def test_compression_is_told_by_content_not_by_label(server, body):
    server.fail(Reply(body=body, headers={"Content-Encoding": "gzip"}))
    assert get(server.url).text == "text"


@pytest.mark.parametrize("limit", ["HTTP_PAGE_BYTES", "HTTP_ANSWER_BYTES"])
def test_an_oversized_answer_is_refused_at_once(server, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(BadInput, match="larger than the limit of 10 bytes"):
        get(server.url)
    assert len(server.calls) == 1


def test_a_compressed_answer_is_bounded_by_what_it_expands_to(server, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_PAGE_BYTES", limits.MEGABYTE)
    server.fail(Reply(body=gzip.compress(bytes(8 * limits.MEGABYTE)), headers={"Content-Encoding": "gzip"}))
    with pytest.raises(BadInput, match="larger than the limit of 1 MB"):
        get(server.url)
