"""The harnesses under the models that they choose for themselves. Claude Code always is."""

import json

from tests.system.harnesses.programs import Codex, Gemini


class CodexByDefault(Codex):
    """Its default model has no shell tool: it calls tools from a script."""

    subagent = "collaboration/spawn_agent", {"task_name": "help", "message": "Help"}

    @staticmethod
    def script(tool, arguments, yields_after_ms=30_000):
        pragma = json.dumps({"yield_time_ms": yields_after_ms})
        return "exec", f"// @exec: {pragma}\ntext(await tools.{tool}({json.dumps(arguments)}))"

    @classmethod
    def shell(cls, command, **options):
        return cls.script("exec_command", {"cmd": command, **options})

    @staticmethod
    def prepare(home, project, model_url):
        variables = Codex.prepare(home, project, model_url)
        config = home / ".codex/config.toml"
        config.write_text(config.read_text().replace('model="mock"\n', ""))
        return variables


class GeminiByDefault(Gemini):
    interactive = ("gemini",)
    headless = ("gemini", "--approval-mode", "yolo", "-p", "go")


def label(program):
    return program.name + "-by-default" * (program in (CodexByDefault, GeminiByDefault))
