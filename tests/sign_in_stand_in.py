"""A loopback stand-in for Hugging Face's sign-in: an OpenID Connect provider with a login page."""

import secrets
import socket
import threading
import time
from contextlib import contextmanager
from typing import Annotated
from urllib.parse import urlencode

import uvicorn
from fastapi import Depends, FastAPI, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.security import HTTPBasic, HTTPBasicCredentials
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from tests.leaderboard.boards import wait_for

CLIENT_ID, CLIENT_SECRET = "the-space", "the-spaces-secret"
_LOGIN_PAGE = '<form method="post"><input name="user" aria-label="Username"></form>'


def provider():
    app, grants = FastAPI(), {}
    key = RSAKey.generate_key(2048, auto_kid=True)

    @app.get("/.well-known/openid-configuration")
    def describe(request: Request):
        return {
            "issuer": str(request.base_url),
            "authorization_endpoint": f"{request.base_url}oauth/authorize",
            "token_endpoint": f"{request.base_url}oauth/token",
            "jwks_uri": f"{request.base_url}oauth/jwks",
            "id_token_signing_alg_values_supported": ["RS256"],
        }

    @app.get("/oauth/jwks")
    def public_keys():
        return KeySet([key]).as_dict(private=False)

    @app.get("/oauth/authorize")
    def ask():
        return HTMLResponse(_LOGIN_PAGE)

    @app.post("/oauth/authorize")
    def grant(user: Annotated[str, Form()], redirect_uri: str, state: str, nonce: str):
        code = secrets.token_hex()
        profile = {"name": user, "preferred_username": user, "profile": "", "picture": ""}
        grants[code] = profile | {"sub": f"id-of-{user}", "nonce": nonce}
        return RedirectResponse(f"{redirect_uri}&{urlencode({'code': code, 'state': state})}", 303)

    @app.post("/oauth/token")
    def exchange(
        request: Request,
        code: Annotated[str, Form()],
        client: Annotated[HTTPBasicCredentials, Depends(HTTPBasic())],
    ):
        if (client.username, client.password) != (CLIENT_ID, CLIENT_SECRET):
            raise HTTPException(401)
        now = int(time.time())
        claims = {"iss": str(request.base_url), "aud": CLIENT_ID, "iat": now, "exp": now + 3600}
        id_token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims | grants.pop(code), key)
        token = {"access_token": secrets.token_hex(), "token_type": "bearer", "expires_in": 3600}
        return token | {"id_token": id_token, "scope": "openid profile"}

    return app


@contextmanager
def served(app):
    """The address at which a thread serves the app."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
