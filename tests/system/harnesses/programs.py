"""How to start each real harness against the scripted model, with nothing but a fresh HOME."""

import json

_DUMMY_KEY = "a-dummy-key-for-the-scripted-model"


class ClaudeCode:
    name = "claude-code"
    settings = ".claude/settings.json"
    headless = ("claude", "-p", "go", "--permission-mode", "default", "--allowedTools", "Bash")
    subagent = "Agent", {"description": "Help", "prompt": "Help", "run_in_background": False}

    @staticmethod
    def shell(command):
        return "Bash", {"command": command}

    @staticmethod
    def write(path, text):
        return "Write", {"file_path": str(path), "content": text}

    @staticmethod
    def prepare(home, project, model_url):
        first_run = {
            "hasCompletedOnboarding": True,
            "bypassPermissionsModeAccepted": True,
            "customApiKeyResponses": {"approved": [_DUMMY_KEY[-20:]]},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(first_run))
        return {
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": _DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        }


class Codex:
    name = "codex"
    settings = ".codex/hooks.json"
    interactive = ("codex", "-s", "workspace-write", "--dangerously-bypass-hook-trust")
    headless = ("codex", "exec", "--skip-git-repo-check", *interactive[1:], "go")
    subagent = "multi_agent_v1/spawn_agent", {"message": "Help"}

    @staticmethod
    def shell(command):
        return "exec_command", {"cmd": command}

    @classmethod
    def write(cls, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
        return cls.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")

    @staticmethod
    def prepare(home, project, model_url):
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            'model="mock"\nmodel_provider="mock"\ncheck_for_update_on_startup=false\n'
            '[features]\nplugins=false\n[model_providers.mock]\nname="mock"\n'
            f'base_url="{model_url}/v1"\nenv_key="MOCK_KEY"\nwire_api="responses"\n'
            f'[projects."{project}"]\ntrust_level="trusted"\n'
        )
        return {"MOCK_KEY": _DUMMY_KEY}


class Gemini:
    name = "gemini"
    settings = ".gemini/settings.json"
    interactive = ("gemini", "-m", "gemini-2.5-flash")
    headless = (*interactive, "--approval-mode", "yolo", "-p", "go")
    subagent = "invoke_agent", {"agent_name": "generalist", "prompt": "Help"}

    @staticmethod
    def shell(command):
        return "run_shell_command", {"command": command}

    @staticmethod
    def write(path, text):
        return "write_file", {"file_path": str(path), "content": text}

    @staticmethod
    def prepare(home, project, model_url):
        (home / ".gemini").mkdir()
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        return {
            "GOOGLE_GEMINI_BASE_URL": model_url,
            "GEMINI_API_KEY": _DUMMY_KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }


PROGRAMS = (ClaudeCode, Codex, Gemini)
