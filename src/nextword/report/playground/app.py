"""The playground's routes. A request names a model that is open already, never a path."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import HTMLResponse, JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from nextword.base.errors import NextwordError
from nextword.base.loopback import HOST
from nextword.report.markup import render
from nextword.report.playground.served import Served

MOST_BYTES, MOST_CHARACTERS = 256 * 1024, 20_000

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
Line = Annotated[str, Field(max_length=1000)]
Count = Annotated[int, Field(ge=1, le=100)]


class Question(BaseModel, extra="forbid"):
    model: Line


class Predict(Question):
    text: Text
    k: Count = 10
    partial: bool = False


class Score(Question):
    text: Text


class Similar(Question):
    word: Line
    k: Count = 10


class Guess(Question):
    sentences: Annotated[list[Line], Field(max_length=10)]
    k: Count = 10


class Complete(Question):
    entity: Line
    relation: Line
    k: Count = 10
    heads: bool = False
    new: bool = False


class Names(Question):
    text: Line
    k: Count = 10


class Predictions(BaseModel, extra="forbid"):
    questions: Annotated[list[Predict], Field(max_length=100)]


def build_app(models: Mapping[str, Served]) -> FastAPI:
    # FastAPI's own pages of documentation would load scripts from the network.
    app = FastAPI(openapi_url=None, max_body_size=MOST_BYTES, telemetry={"auto_configure": False})
    app.middleware("http")(_own_site_only)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    app.exception_handler(RequestValidationError)(_explain_invalid)

    async def ask(question: Question) -> Any:
        asked: dict[str, Any] = dict(question)
        if (name := asked.pop("model")) not in models:
            raise HTTPException(404, f"No such model is open. These are: {', '.join(models)}.")
        try:
            return await models[name].ask(type(question).__name__.lower(), **asked)
        except NextwordError as error:
            raise HTTPException(400, str(error)) from None

    def answer(form: type[Question]) -> None:
        @app.post(f"/api/{form.__name__.lower()}")
        async def route(question: form) -> Any:  # type: ignore[valid-type]
            return await ask(question)

    for form in Question.__subclasses__():
        answer(form)

    @app.post("/api/predictions")
    async def predictions(asked: Predictions) -> Response:
        return StreamingResponse(_as_answered(asked.questions, ask), media_type="application/jsonl")

    @app.get("/api/models")
    async def listing() -> Any:
        return [model.describe() for model in models.values()]

    @app.get("/")
    async def page() -> Response:
        return HTMLResponse(render("playground/index.html", most=MOST_CHARACTERS))

    @app.get("/playground.css")
    async def style() -> Response:
        return Response(render("playground/playground.css"), media_type="text/css")

    @app.get("/playground.js")
    async def script() -> Response:
        return Response(render("playground/playground.js"), media_type="text/javascript")

    return app


async def _as_answered(
    questions: Sequence[Question], ask: Callable[[Question], Awaitable[Any]]
) -> AsyncIterator[str]:
    """A line for each question, as soon as it has its answer."""

    async def numbered(number: int, question: Question) -> dict[str, Any]:
        try:
            return {"question": number, "answer": await ask(question)}
        except HTTPException as error:
            return {"question": number, "detail": error.detail}

    for line in asyncio.as_completed([numbered(*each) for each in enumerate(questions)]):
        yield json.dumps(await line) + "\n"


async def _own_site_only(
    request: Request, go_on: Callable[[Request], Awaitable[Response]]
) -> Response:
    """A browser names the site whose page asks. Another may link to our page, and no more."""
    headers, own = request.headers, f"http://{request.url.netloc}"
    link = request.url.path == "/" and headers.get("sec-fetch-dest") == "document"
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not link
    if foreign or headers.get("origin", own) != own:
        return JSONResponse({"detail": "Requests from other sites are refused."}, 403)
    response = await go_on(request)
    response.headers.update(_HEADERS)
    return response


async def _explain_invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    key = next((part for part in first["loc"][:0:-1] if isinstance(part, str)), None)
    shape = "Send a JSON object, with Content-Type: application/json."
    return JSONResponse({"detail": f"{key!r}: {first['msg']}." if key else shape}, 422)
