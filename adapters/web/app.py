"""The HTTP side of `relembra serve`."""

from collections.abc import Mapping

from fastapi import FastAPI
from fastapi.responses import JSONResponse

from memory_core.errors import DatabaseError
from memory_core.runtime import Runtime


def create_app(runtime: Runtime, platforms: Mapping[str, str]) -> FastAPI:
    """`platforms` is a live view of each connection's state."""
    app = FastAPI(title="Relembra", docs_url=None, redoc_url=None)

    @app.get("/healthz")
    def health() -> JSONResponse:
        """503 without a database. Open to anyone, so it names failing parts but not why."""
        states = dict(platforms)
        try:
            failing = runtime.failing_parts()
        except DatabaseError:
            body = {"status": "down", "platforms": states, "failing": ["database"]}
            return JSONResponse(body, status_code=503)
        well = not failing and all(state in ("connected", "standby") for state in states.values())
        status = "ok" if well else "degraded"
        return JSONResponse({"status": status, "platforms": states, "failing": failing})

    return app
