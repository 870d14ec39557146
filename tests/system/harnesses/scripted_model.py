"""A model API on loopback, in three dialects, that makes a harness call the tools it is given."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _anthropic(calls, turn):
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
        "model": "claude-sonnet-4-5",
        "content": [],
        "usage": {"input_tokens": 11, "output_tokens": 1},
    }
    yield {"type": "message_start", "message": message}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 7}}
    yield {"type": "message_stop"}


def _openai(calls, turn):
    text = [{"type": "output_text", "text": "All done."}]
    items = [
        {
            "type": "function_call",
            "call_id": f"call_{turn}_{index}",
            "namespace": name.rpartition("/")[0] or None,
            "name": name.rpartition("/")[2],
            "arguments": json.dumps(arguments),
        }
        for index, (name, arguments) in enumerate(calls)
    ] or [{"type": "message", "role": "assistant", "id": f"m{turn}", "content": text}]
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    yield {"type": "response.created", "response": {"id": f"r{turn}"}}
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"r{turn}", "usage": usage}}


def _gemini(calls, turn):
    parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
    content = {"role": "model", "parts": parts or [{"text": "All done."}]}
    yield {
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18},
    }


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        model = self.server
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        calls = []
        # A request that offers no tools is a side job, such as naming the conversation.
        if json.loads(request).get("tools"):
            model.heard.append(request)
            calls = model.turns.pop(0) if model.turns else []
            calls = calls() if callable(calls) else calls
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
            for event in dialect(calls, len(model.heard))
        ).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class ScriptedModel(ThreadingHTTPServer):
    """Each of `turns` is, or returns, a list of (tool, arguments). An empty one ends the turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.turns = []
        self.heard = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
