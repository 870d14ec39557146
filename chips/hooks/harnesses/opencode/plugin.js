// Written by `chips connect opencode`. It runs Chips's hooks, and a tool runs only if they let it.
import { spawn } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const COMMANDS = {};
const COULD_NOT_RUN =
  "The Chips hook could not run, so this call did not. The user can run chips doctor," +
  " or chips disconnect opencode to work without Chips.";
const LAST_MOMENT_MS = 3000;

/** What the hook said. Anything but a clean answer is a refusal. */
async function run(event, payload, signal) {
  try {
    const [program, ...words] = COMMANDS[event];
    const hook = spawn(program, words, { cwd: "/", signal, stdio: ["pipe", "pipe", "ignore"] });
    const chunks = [];
    hook.stdout.on("data", (chunk) => chunks.push(chunk));
    hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
    const status = await new Promise((done, fail) => hook.on("close", done).on("error", fail));
    const said = JSON.parse(Buffer.concat(chunks).toString() || "{}");
    if (status === 0 || said.decision === "deny") return said;
  } catch {}
  return { decision: "deny", reason: COULD_NOT_RUN };
}

export const Chips = async ({ client, directory }) => {
  const roots = new Map(); // A subagent has a session of its own.
  const conversations = new Map();
  const calls = new Map();
  const prompts = new Map();
  let folder;

  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id);
  }

  async function conversationOf(sessionID) {
    const id = await rootOf(sessionID);
    if (!conversations.has(id)) {
      folder ??= mkdtempSync(join(tmpdir(), "chips-opencode-"));
      const about = { session_id: id, cwd: directory, transcript_path: join(folder, id) };
      const started = run("SessionStart", { ...about, source: "startup" }).then(({ notice }) => {
        if (notice) client.tui.showToast({ body: { message: notice, variant: "error" } });
      });
      conversations.set(id, { about, reports: started, waiting: new AbortController() });
    }
    return conversations.get(id);
  }

  /** Hooks that only report run one at a time, and the others wait for them. */
  async function hook(event, sessionID, fields, { reports = false, signal } = {}) {
    const conversation = await conversationOf(sessionID);
    const { about, waiting } = conversation;
    const agent_id = sessionID === about.session_id ? "" : sessionID;
    const stop = reports ? undefined : (signal ?? waiting.signal);
    const said = conversation.reports.then(() =>
      run(event, { ...about, agent_id, ...fields }, stop),
    );
    if (reports) conversation.reports = said;
    return said;
  }

  function stopWaiting(conversation) {
    conversation.waiting.abort();
    conversation.waiting = new AbortController();
  }

  async function endTurn(sessionID, conversation) {
    const { error, lastWords } = conversation;
    Object.assign(conversation, { error: undefined, lastWords: undefined, busy: false });
    stopWaiting(conversation);
    if (error) {
      const failed = error.name !== "MessageAbortedError";
      const fields = { error: error.data?.message ?? error.name };
      return hook(failed ? "StopFailure" : "Interrupt", sessionID, fields, { reports: true });
    }
    const { instruction } = await hook("Stop", sessionID, { last_assistant_message: lastWords });
    if (instruction) {
      const body = { ...conversation.settings, parts: [{ type: "text", text: instruction }] };
      await client.session.promptAsync({ path: { id: sessionID }, body });
    }
  }

  /** OpenCode's own prompt is a card too, and either closes the other. */
  async function forward({ id, sessionID, tool }) {
    const call = calls.get(tool?.callID);
    if (!call) return;
    prompts.set(id, new AbortController());
    const { signal } = prompts.get(id);
    const { decision, reason } = await hook("PermissionRequest", sessionID, call, { signal });
    if (decision && reason !== COULD_NOT_RUN) {
      await client.postSessionIdPermissionsPermissionId({
        path: { id: sessionID, permissionID: id },
        body: { response: decision === "allow" ? "once" : "reject" },
      });
    }
  }

  async function observe({ type, properties: about }) {
    if (type === "permission.asked") return forward(about);
    if (type === "permission.replied") {
      prompts.get(about.requestID)?.abort();
      return prompts.delete(about.requestID);
    }
    const { part, info, sessionID } = about;
    const conversation = conversations.get(roots.get(sessionID));
    if (!conversation) return;
    const isRoot = conversation.about.session_id === sessionID;
    if (type === "message.updated" && info.tokens && info.time.completed) {
      const { id, modelID, tokens } = info;
      const reply = JSON.stringify({ id, modelID, tokens });
      appendFileSync(conversation.about.transcript_path, `${reply}\n`);
    } else if (part?.state?.status === "error" && calls.has(part.callID)) {
      const failed = { ...calls.get(part.callID), error: part.state.error };
      calls.delete(part.callID);
      await hook("PostToolUse", sessionID, failed, { reports: true });
    } else if (isRoot && type === "session.error") {
      conversation.error = about.error;
    } else if (isRoot && type === "session.idle" && conversation.busy) {
      conversation.ending = endTurn(sessionID, conversation);
      await conversation.ending;
    }
  }

  return {
    event: ({ event }) => void observe(event).catch(() => {}),

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const conversation = await conversationOf(sessionID);
      if (conversation.about.session_id !== sessionID) return;
      if (!conversation.busy) stopWaiting(conversation);
      conversation.busy = true;
      conversation.settings = { agent: message.agent, model: message.model };
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const prompt = typed.map((part) => part.text).join("\n");
      await hook("UserPromptSubmit", sessionID, { prompt }, { reports: true });
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      const conversation = conversations.get(sessionID);
      if (conversation) conversation.lastWords = text;
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const { decision, reason, stop, edited } = await hook("PreToolUse", sessionID, call);
      if (stop) client.session.abort({ path: { id: await rootOf(sessionID) } });
      if (decision === "deny") throw new Error(reason);
      if (edited) {
        // In place, since OpenCode goes on with this very object.
        for (const name of Object.keys(args)) delete args[name];
        Object.assign(args, edited);
      }
      calls.set(callID, call);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      calls.delete(callID);
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const { context } = await hook("PostToolUse", sessionID, call, { reports: true });
      if (!context) return;
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: context });
      else result.output += `\n\n${context}`;
    },

    dispose: async () => {
      for (const [id, conversation] of conversations) {
        const limit = setTimeout(() => stopWaiting(conversation), LAST_MOMENT_MS);
        await conversation.ending?.catch(() => {});
        clearTimeout(limit);
        stopWaiting(conversation);
        await hook("SessionEnd", id, {}, { reports: true });
      }
      if (folder) rmSync(folder, { recursive: true, force: true });
    },
  };
};
