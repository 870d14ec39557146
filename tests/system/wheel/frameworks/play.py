"""Runs an example from the manual with a scripted model, once for each line on stdin.

The model calls `refund`, then says what the tool told it. A line of JSON then gives what was
refunded and what was printed.
"""

import contextlib
import io
import json
import sys
from types import SimpleNamespace

CALL = {"order": "A-17", "usd": 25}


def pydantic_ai_model():
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    def respond(messages, _):
        if len(messages) == 1:
            before_the_call()
            return ModelResponse([ToolCallPart("refund", CALL)])
        return ModelResponse([TextPart(messages[-1].parts[0].content)])

    return FunctionModel(respond)


def langgraph_model():
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    class Scripted(BaseChatModel):
        _llm_type = "scripted"

        def bind_tools(self, tools):
            return self

        def _generate(self, messages, **_):
            said = AIMessage(messages[-1].content)
            if len(messages) == 1:
                before_the_call()
                said = AIMessage("", tool_calls=[{"name": "refund", "args": CALL, "id": "call-1"}])
            return ChatResult(generations=[ChatGeneration(message=said)])

    return Scripted()


def openai_agents_model():
    from agents import set_tracing_disabled
    from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

    def call(_):
        before_the_call()
        return [function_call("refund", CALL, call_id="call-1")]

    set_tracing_disabled(True)
    repeat = ModelStep.respond(lambda call: [assistant_message(call.input[-1]["output"])])
    return ScriptedModel([ModelStep.respond(call), repeat])


def before_the_call():
    """The test may take Chips away here, when the run has begun."""
    print("calling", file=sys.__stdout__, flush=True)
    sys.stdin.readline()


def play(example, model):
    refunds, printed = [], io.StringIO()
    shop = SimpleNamespace(refund=lambda *call: refunds.append(call) or "Refunded")
    with contextlib.redirect_stdout(printed):
        exec(example, {"__name__": "example", "model": model, "shop": shop})
    return {"refunds": refunds, "said": printed.getvalue().strip()}


if __name__ == "__main__":
    example, make_model = sys.argv[1], globals()[sys.argv[2]]
    while sys.stdin.readline():
        print(json.dumps(play(example, make_model())), flush=True)
