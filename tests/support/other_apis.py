"""The scripts of `scripted_api`, served as OpenAI's Responses API and as Google's Gemini API."""

import json
import time
import uuid
from contextlib import suppress

from .scripted_api import Handler


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


class _Translating(Handler):
    def _body(self):
        return json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")

    def _choose(self, turns, has_tools, model):
        """`turns` are roles and texts. A reply of several parts is one step of its script."""
        messages = []
        for role, words in turns:
            if not (role == "assistant" and messages and messages[-1]["role"] == role):
                messages.append({"role": role, "content": words})
        name, reply = self.server.choose({"tools": has_tools, "messages": messages})
        if reply.status == 200:
            entry = {"time": time.time(), "script": name, "model": model, "usage": reply.usage()}
            self.server.ledger.append(entry)
        return reply


class Responses(_Translating):
    def do_POST(self):
        request = self.server.last_body = self._body()
        if not self.path.endswith("/responses"):
            return self.send_error(404)
        # A request for a title has tools too, and is the only kind that asks for a format.
        has_tools = "format" not in (request.get("text") or {})
        reply = self._choose(map(self._turn, request["input"]), has_tools, request["model"])
        if reply.status != 200:
            error = {"type": "invalid_request_error", "message": "Scripted failure"}
            return self._json({"error": error | reply.usage_extra}, reply.status)
        with suppress(BrokenPipeError, ConnectionResetError):
            self._respond(reply)
        return None

    def _turn(self, item):
        kind, content = item.get("type", "message"), item.get("content")
        is_models = item.get("role") == "assistant" or kind.endswith("_call") or kind == "reasoning"
        parts = content if isinstance(content, list) else [{"text": content or ""}]
        words = " ".join(part.get("text") or part.get("encrypted_content", "") for part in parts)
        return "assistant" if is_models else "user", words

    def _item(self, block, is_last):
        if "name" not in block:
            content = [{"type": "output_text", "text": block["text"]}]
            phase = "final_answer" if is_last else "commentary"
            return {
                "type": "message",
                "role": "assistant",
                "id": _new_id("msg"),
                "content": content,
                "phase": phase,
            }
        given = {key: value() if callable(value) else value for key, value in block["input"].items()}
        space, _, name = block["name"].rpartition(".")
        call = {"name": name, "call_id": _new_id("call")} | ({"namespace": space} if space else {})
        if "freeform" in given:
            return call | {"type": "custom_tool_call", "input": given["freeform"]}
        return call | {"type": "function_call", "arguments": json.dumps(given)}

    def _respond(self, reply):
        self._start("text/event-stream")
        self._event("response.created", response={"id": (name := _new_id("resp"))})
        time.sleep(reply.delay)
        for block in reply.blocks:
            self._event("response.output_item.done", item=self._item(block, block is reply.blocks[-1]))
        prompt = reply.input + reply.cache_read + reply.cache_write_5m
        usage = {
            "input_tokens": prompt,
            "input_tokens_details": {
                "cached_tokens": reply.cache_read,
                "cache_write_tokens": reply.cache_write_5m,
            },
            "output_tokens": reply.output,
            "output_tokens_details": {"reasoning_tokens": reply.reasoning},
            "total_tokens": prompt + reply.output,
        }
        self._event("response.completed", response={"id": name, "usage": usage})


class Gemini(_Translating):
    def do_POST(self):
        request = self.server.last_body = self._body()
        model, _, action = self.path.partition("?")[0].rpartition("/")[2].partition(":")
        if action == "countTokens":
            return self._json({"totalTokens": len(json.dumps(request)) // 4})
        reply = self._choose(map(self._turn, request["contents"]), request.get("tools"), model)
        parts = [
            {"functionCall": {"name": each["name"], "args": each["input"]}}
            if "name" in each
            else {"text": each["text"]}
            for each in reply.blocks
        ]
        usage = {
            "promptTokenCount": reply.input + reply.cache_read,
            "cachedContentTokenCount": reply.cache_read,
            "candidatesTokenCount": reply.output - reply.reasoning,
            "thoughtsTokenCount": reply.reasoning,
            "totalTokenCount": reply.input + reply.cache_read + reply.output,
        }
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        body = {
            "candidates": [candidate],
            "usageMetadata": usage,
            "modelVersion": model,
            "responseId": _new_id("r"),
        }
        if action != "streamGenerateContent":
            return self._json(body)
        self._start("text/event-stream")
        self.wfile.write(f"data: {json.dumps(body)}\n\n".encode())
        return None

    def _turn(self, content):
        words = " ".join(part.get("text", "") for part in content["parts"])
        return "assistant" if content.get("role") == "model" else "user", words
