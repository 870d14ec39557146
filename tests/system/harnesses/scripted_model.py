"""A model API on loopback, in three dialects, that makes a harness call the tools it is given."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _anthropic(calls, turn, model):
    blocks = [
        (
            {"type": "tool_use", "id": f"toolu_{turn}_{index}", "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for index, (name, arguments) in enumerate(calls)
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "All done."})]
    message = {
        "id": f"msg_{turn}",
        "type": "message",
        "role": "assistant",
        "model": model.name,
        "content": [],
        "usage": {"input_tokens": 11, "output_tokens": 1} | model.usage,
    }
    yield {"type": "message_start", "message": message}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 7}}
    yield {"type": "message_stop"}


def _openai_call(name, arguments):
    """Arguments that are text are a script, which is how Codex's newer models run their tools."""
    namespace, _, name = name.rpartition("/")
    named = {"namespace": namespace or None, "name": name}
    if isinstance(arguments, str):
        return {"type": "custom_tool_call", **named, "input": arguments}
    return {"type": "function_call", **named, "arguments": json.dumps(arguments)}


def _openai(calls, turn, _):
    text = [{"type": "output_text", "text": "All done."}]
    items = [
        _openai_call(*call) | {"call_id": f"call_{turn}_{index}"}
        for index, call in enumerate(calls)
    ] or [{"type": "message", "role": "assistant", "id": f"m{turn}", "content": text}]
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    yield {"type": "response.created", "response": {"id": f"r{turn}"}}
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {
        "type": "response.completed",
        "response": {"id": f"r{turn}", "usage": usage, "output": items},
    }


def _gemini(calls, turn, _):
    parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
    content = {"role": "model", "parts": parts or [{"text": "All done."}]}
    yield {
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18},
    }


def _is_a_side_job(request):
    """Such as naming the conversation. It offers no tools, or wants its answer in a set form."""
    in_input = any(item.get("type") == "additional_tools" for item in request.get("input", ()))
    return not (request.get("tools") or in_input) or "format" in request.get("text", {})


class Refusal(str):
    """A turn in which the API refuses, with this message."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        model = self.server
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        calls = []
        if not _is_a_side_job(json.loads(request)):
            model.heard.append(request)
            calls = model.turns.pop(0) if model.turns else []
            calls = calls() if callable(calls) else calls
        if isinstance(calls, Refusal):
            error = {"type": "invalid_request_error", "message": calls}
            return self._answer(400, "application/json", json.dumps({"error": error}))
        dialect = (
            _anthropic
            if "/messages" in self.path
            else _openai
            if "/responses" in self.path
            else _gemini
        )
        body = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in dialect(calls, len(model.heard), model)
        )
        return self._answer(200, "text/event-stream", body)

    def _answer(self, status, content_type, text):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class ScriptedModel(ThreadingHTTPServer):
    """Each of `turns` is, or returns, a list of (tool, arguments). An empty one ends the turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.turns = []
        self.heard = []
        self.name, self.usage = "claude-sonnet-4-5", {}  # As Anthropic's dialect reports them.
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
