"""schemathesis on the API, against a service in a scratch folder."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import httpx

from xinhu.hosts import service

# Generated values must reach no other file, program or port. These take one, or can name or call something that does.
LEFT_OUT = {
    *("import", "export", "backup", "restore", "card_import", "card_export", "asset_add", "workspace_merge"),
    *("hook_event", "dsh_web", "options", "slash", "call_tool", "mcp_call", "draw", "speech", "doctor"),
}


def confined(api: dict[str, Any]) -> dict[str, Any]:
    """Without `workspace`, a call is about the service's own folder."""
    paths = {path: item for path, item in api["paths"].items() if item["post"]["operationId"] not in LEFT_OUT}
    for item in paths.values():
        schema = item["post"]["requestBody"]["content"]["application/json"]["schema"]
        arguments = api["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["properties"]
        del arguments["workspace"]
        if unknown := arguments.keys() & {"path", "url", "port"}:
            raise SystemExit(f"{item['post']['operationId']} takes {unknown}: add it to LEFT_OUT.")
    return api | {"paths": paths}


def run(folder: Path, seed: int, examples: int) -> bool:
    home = folder / "home"
    with subprocess.Popen([sys.executable, "-m", "xinhu.surfaces.http"], cwd=folder) as process:
        try:
            while not (home / service.ADDRESS_FILE).exists():
                if process.poll() is not None:
                    raise SystemExit("The service did not start.")
                time.sleep(0.1)
            return _test(folder, service.find(home), seed, examples)
        finally:
            process.kill()


def _test(folder: Path, address: service.Address, seed: int, examples: int) -> bool:
    url, bearer = f"http://127.0.0.1:{address.port}", f"Bearer {address.token}"
    api = httpx.get(f"{url}/openapi.json", headers={"Authorization": bearer}, timeout=60, trust_env=False).json()
    (folder / "openapi.json").write_text(json.dumps(confined(api)), encoding="utf-8")
    options = {
        "url": url,
        "header": f"Authorization: {bearer}",
        "checks": "not_a_server_error,response_schema_conformance",
        "phases": "coverage,fuzzing",
        "max-examples": examples,
        "request-timeout": 20,
        "seed": seed,
        "suppress-health-check": "all",
    }
    command = ["schemathesis", "run", "openapi.json", *(f"--{name}={value}" for name, value in options.items())]
    return subprocess.run(command, cwd=folder, check=False).returncode == 0
