"""A stand-in for the Files and Batch APIs, beside the scripted chat server."""

import json
import math
import time
from collections import defaultdict

from tests.support.model_server import RESET, ModelServer, Response, failure, prompt_of, tokens_in

LOST = object()
"""Carry the call out, and then drop the connection."""


class BatchServer(ModelServer):
    """A batch ends as `ending` when it is next retrieved, unless `ending` is None.

    `faults[call]` lists what the next calls of that name get in place of their response.
    A batch that would bring the queue over `queue_limit` tokens ends with the fields `when_full`.
    """

    def __init__(self, script):
        super().__init__(script)
        self.ending = "completed"
        self.most_answered = None
        self.queue_limit = math.inf
        self.when_full = {}
        self._overflowing = set()
        self.faults = defaultdict(list)
        self.files = {}
        self.batches = []
        self.calls = []
        self.responses = []

    def lines(self, batch):
        return [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]

    @property
    def sizes(self):
        return [len(self.lines(batch)) for batch in self.batches]

    async def _handle(self, request):
        match request.method, request.path.split("/")[2:]:
            case "POST", ["files"]:
                call, arguments = self._upload, [await request.post()]
            case "GET", ["files", file_id, "content"]:
                call, arguments = self._download, [file_id]
            case "POST", ["batches"]:
                call, arguments = self._create, [await request.json()]
            case "GET", ["batches"]:
                call, arguments = self._list, [request.query.get("after")]
            case "GET", ["batches", batch_id]:
                call, arguments = self._retrieve, [batch_id]
            case _:
                return await super()._handle(request)
        name = call.__name__.lstrip("_")
        self.calls.append(name)
        self.headers.append(request.headers.copy())
        fault = self.faults[name].pop(0) if self.faults[name] else None
        if fault not in (None, LOST):
            return await self._respond(request, None, fault)
        answer = await call(*arguments)
        if isinstance(answer, dict):
            self.responses.append(json.loads(json.dumps(answer)))
            answer = Response(200, answer)
        return await self._respond(request, None, RESET if fault else answer)

    def _store(self, content):
        file_id = f"file-{len(self.files)}"
        self.files[file_id] = content
        return file_id

    async def _upload(self, form):
        with form["file"].file as file:
            content = file.read()
        return {
            "id": self._store(content),
            "object": "file",
            "bytes": len(content),
            "created_at": int(time.time()),
            "filename": form["file"].filename,
            "purpose": form["purpose"],
            "status": "processed",
        }

    async def _download(self, file_id):
        return Response(200, self.files[file_id], {"Content-Type": "application/octet-stream"})

    async def _create(self, fields):
        batch = {"id": f"batch_{len(self.batches)}", "object": "batch", "status": "validating"}
        self.batches.append({**batch, **fields, "created_at": int(time.time())})
        queued = (each for each in self.batches if each["status"] in ("validating", "in_progress"))
        prompts = (prompt_of(line["body"]) for each in queued for line in self.lines(each))
        if self.queue_limit < math.inf and sum(map(tokens_in, prompts)) > self.queue_limit:
            self._overflowing.add(batch["id"])
        return self.batches[-1]

    async def _list(self, after):
        """Newest first, one to a page."""
        newest = self.batches[::-1]
        start = [batch["id"] for batch in newest].index(after) + 1 if after else 0
        more = start + 1 < len(newest)
        return {"object": "list", "data": newest[start : start + 1], "has_more": more}

    async def _retrieve(self, batch_id):
        batch = next((batch for batch in self.batches if batch["id"] == batch_id), None)
        if batch is None:
            return failure(404)
        if batch_id in self._overflowing:
            batch |= self.when_full
        if batch["status"] in ("validating", "in_progress"):
            batch["status"] = self.ending or "in_progress"
            if self.ending == "failed":
                batch["errors"] = {"object": "list", "data": [{"message": "queue is full"}]}
            elif self.ending:
                await self._finish(batch)
        return batch

    async def _finish(self, batch):
        files = defaultdict(list)
        for number, line in enumerate(self.lines(batch)):
            assert (line["method"], line["url"]) == ("POST", batch["endpoint"])
            result = {"id": f"line_{number}", "custom_id": line["custom_id"]}
            if self.most_answered is not None and number >= self.most_answered:
                error = {"code": f"batch_{self.ending}", "message": f"the batch was {self.ending}"}
                files["error_file_id"].append({**result, "response": None, "error": error})
                continue
            reply = await self._respond(None, line["body"], await self._run_script(line["body"]))
            response = {"status_code": reply.status, "body": json.loads(reply.body)}
            field = "output_file_id" if reply.status == 200 else "error_file_id"
            files[field].append({**result, "response": response, "error": None})
        for field, results in files.items():
            batch[field] = self._store("\n".join(map(json.dumps, reversed(results))).encode())
