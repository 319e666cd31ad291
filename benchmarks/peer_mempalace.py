"""MemPalace's side of `benchmarks.peer`. It runs in MemPalace's own environment, with a scratch HOME.

Each line of input is a JSON request, and each line of output the seconds that it took.
"""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_BATCH = 500


def serve_model(name: str) -> str:
    """MemPalace takes a model of one's choice through an OpenAI-compatible endpoint."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False).tolist()
            body = json.dumps(
                {"data": [{"index": i, "embedding": vector} for i, vector in enumerate(vectors)]}
            ).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


def main() -> None:
    model, palace = sys.argv[1:]
    os.environ.update(
        MEMPALACE_EMBEDDING_MODEL="openai-compat",
        MEMPALACE_EMBEDDING_API_URL=serve_model(model),
        MEMPALACE_EMBEDDING_API_MODEL=model,
    )
    from mempalace.palace import get_collection
    from mempalace.searcher import search_memories

    collection = get_collection(palace)
    for request in map(json.loads, sys.stdin):
        start = time.perf_counter()
        if "query" in request:
            assert search_memories(request["query"], palace, n_results=10)["results"]
        texts = request.get("texts", [])
        for first in range(0, len(texts), _BATCH):
            batch = texts[first : first + _BATCH]
            labels = [{"wing": "chat", "room": "general"}] * len(batch)
            collection.upsert(documents=batch, ids=[str(first + i) for i in range(len(batch))], metadatas=labels)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
