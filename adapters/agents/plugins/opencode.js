// Relembra's plugin for OpenCode and Kilo. `relembra install` overwrites this file.

import { guarded, send, sendTool, sent } from "./relembra-hook.mjs";

async function server({ directory }) {
  send("SessionStart", "opencode", directory);

  return {
    "chat.message": guarded(async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      if (!prompt) return;
      const text = await send("UserPromptSubmit", sessionID, directory, { prompt });
      // In the system prompt, it would void the model's cache of the conversation at every turn.
      const { id, messageID } = parts.at(-1);
      const part = { id: `${id}r`, sessionID, messageID, type: "text", text, synthetic: true };
      if (text) parts.push(part);
    }),

    "tool.execute.after": guarded(async ({ sessionID, tool, args }, result) => {
      const exit = result?.metadata?.exit;
      // A command that was stopped has neither passed nor failed.
      if (exit === null) return;
      const error = exit ? `Exit code ${exit}\n${result.output}` : undefined;
      const told = sendTool(sessionID, directory, { tool, args, output: result?.output, error });
      // A command can fail with status 0, as `pytest | tail` does.
      const fix = tool === "bash" && (await told);
      if (fix) result.output += `\n\n${fix}`;
    }),

    event: guarded(({ event: { type, properties } }) => {
      if (type === "session.idle") send("Stop", properties.sessionID, directory);
      if (type !== "message.part.updated") return;
      // A tool that throws never reaches tool.execute.after. If it is the shell, nothing was run.
      const { sessionID, tool, state } = properties.part;
      if (state?.status === "error" && tool !== "bash") {
        sendTool(sessionID, directory, { tool, args: state.input, error: String(state.error) });
      }
    }),

    dispose: guarded(async () => void (await sent())),
  };
}

export default { id: "relembra", server };
