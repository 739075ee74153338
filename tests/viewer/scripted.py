"""An agent's session as Claude Code reports it, sent through the real hook."""

from itertools import count

_CALL_IDS = count()


class ScriptedAgent:
    def __init__(self, project, session="first", subagent=None):
        self._project = project
        self._identity = {"session_id": session, "cwd": str(project.root)}
        if subagent:
            self._identity |= {"agent_id": f"{session}-{subagent}", "agent_type": subagent}

    def send(self, event, **fields):
        self._project.hook(self._identity | {"hook_event_name": event} | fields)
        return self

    def prompt(self):
        return self.send("UserPromptSubmit", prompt="Carry on")

    def stop(self):
        return self.send("SubagentStop" if "agent_id" in self._identity else "Stop")

    def subagent(self, name):
        return ScriptedAgent(self._project, self._identity["session_id"], name).send("SubagentStart")

    def begin(self, tool, path=None, **arguments):
        """Starts a call, and returns the fields that its end must repeat."""
        located = {"file_path": str(self._project.root / path)} if path else {}
        call = {"tool_name": tool, "tool_input": located | arguments, "tool_use_id": f"call-{next(_CALL_IDS)}"}
        self.send("PreToolUse", **call)
        return call

    def end(self, call):
        return self.send("PostToolUse", **call, tool_response={})

    def fail(self, call):
        return self.send("PostToolUseFailure", **call, error="Exit code 1")

    def read(self, path):
        return self.end(self.begin("Read", path))

    def write(self, path, text):
        call = self.begin("Write", path)
        self._project.write({path: text})
        return self.end(call)
