"""One HTTP download, with time-outs and retries."""

from collections.abc import Callable

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

_MAX_BYTES = 100_000_000


def download(
    url: str, report: Callable[[int, int], None], timeout_seconds: float, attempts: int
) -> bytes:
    """Reports (bytes done, total). Any failure is an OSError that says what happened."""
    retrying = Retrying(
        retry=retry_if_exception(_is_transient),
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(multiplier=0.25),
        reraise=True,
    )
    try:
        return retrying(_get, url, report, timeout_seconds)
    except httpx.HTTPStatusError as error:
        raise OSError(f"HTTP {error.response.status_code}") from error
    except httpx.TimeoutException as error:
        raise OSError("timed out") from error
    except (httpx.RemoteProtocolError, httpx.ReadError) as error:
        raise OSError("the download was cut short") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise OSError(str(error)) from error


def _get(url: str, report: Callable[[int, int], None], timeout_seconds: float) -> bytes:
    content = bytearray()
    with httpx.stream("GET", url, timeout=timeout_seconds, follow_redirects=True) as reply:
        reply.raise_for_status()
        total = int(reply.headers.get("content-length", 0))
        for chunk in reply.iter_bytes():
            content += chunk
            if len(content) > _MAX_BYTES:
                raise OSError(f"larger than any corpus file (over {_MAX_BYTES:,} bytes)")
            report(reply.num_bytes_downloaded, max(reply.num_bytes_downloaded, total))
    return bytes(content)


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 429) or error.response.is_server_error
    return isinstance(error, httpx.TransportError)
