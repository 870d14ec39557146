"""How to start each real harness against the scripted model, with nothing but a fresh HOME."""

import json

_DUMMY_KEY = "a-dummy-key-for-the-scripted-model"


class Program:
    stop_ends_turn = True  # Otherwise the agent is told to end it.
    headless_can_carry_on = True


class ClaudeCode(Program):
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


class Codex(Program):
    name = "codex"
    stop_ends_turn = False
    settings = ".codex/hooks.json"
    interactive = ("codex", "-s", "workspace-write")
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


class Gemini(Program):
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


class Copilot(Program):
    name = "copilot"
    stop_ends_turn = False
    settings = ".copilot/hooks/chips.json"
    interactive = ("copilot",)
    headless = ("copilot", "--allow-all-tools", "-p", "go")
    subagent = (
        "task",
        {"agent_type": "general-purpose", "name": "help", "description": "Help", "prompt": "Help"},
    )

    @staticmethod
    def shell(command):
        return "bash", {"command": command, "description": "Run it"}

    @staticmethod
    def write(path, text):
        return "create", {"path": str(path), "file_text": text}

    @staticmethod
    def prepare(home, project, model_url):
        (home / ".copilot").mkdir()
        (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(project)]}))
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": model_url,
            "COPILOT_PROVIDER_API_KEY": _DUMMY_KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }


class OpenCode(Program):
    name = "opencode"
    headless_can_carry_on = False
    settings = ".config/opencode/plugins/chips.js"
    interactive = ("opencode",)
    headless = ("opencode", "run", "go")
    subagent = "task", {"subagent_type": "general", "description": "Help", "prompt": "Help"}

    @staticmethod
    def shell(command):
        return "bash", {"command": command}

    @staticmethod
    def write(path, text):
        return "write", {"filePath": str(path), "content": text}

    @staticmethod
    def prepare(home, project, model_url):
        folder = home / ".config/opencode"
        folder.mkdir(parents=True)
        provider = {"options": {"baseURL": f"{model_url}/v1", "apiKey": _DUMMY_KEY}}
        settings = {
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": provider},
            "autoupdate": False,
        }
        (folder / "opencode.json").write_text(json.dumps(settings))
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}


PROGRAMS = (ClaudeCode, Codex, Gemini, Copilot, OpenCode)
