"""The real agent hosts, offline, in a scratch project's home, with the test as their model.

    claude = Claude(project)                 # writes the host's own settings; install Graphlin after this
    with claude.session() as agent:
        reply = agent.use("Read", file_path="a.py")     # returns when the host reports the result to the model
        assert agent.say("Done.") is None               # None: it stopped. Otherwise, what sent it back to work

`read`, `write`, `edit`, `shell` and `mcp` do the same with each host's own tools.
"""

import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.model_server import ModelServer, Say, Use

HOSTS_DIR = Path(__file__).parents[2] / ".hosts"
PATIENCE_S = 180
PROMPT = "Do the task"
DUMMY_KEY = "dummy"


class Host:
    name: str
    conversation: str
    """The field of a request that holds the conversation."""
    folder = "node/node_modules/.bin"

    def __init__(self, project):
        self.project = project
        self.home = Path(project.env["HOME"])
        self.executable = HOSTS_DIR / self.folder / self.name
        assert self.executable.exists(), "run tests/hosts/install-hosts.sh"
        (scratch := self.home.with_name("tmp")).mkdir(exist_ok=True)
        # Graphlin is not on this PATH, and its data folder is not named: the settings alone must lead to both.
        path = os.pathsep.join([str(Path(shutil.which("node")).parent), os.defpath])
        self.env = {"HOME": str(self.home), "TMPDIR": str(scratch), "PATH": path, "LANG": "C.UTF-8"}
        self.prepare()

    def command(self, *arguments):
        """One of the host's own commands, such as its plugin manager."""
        with self._offline() as (_, env):
            options = {"cwd": self.project.root, "env": env, "input": "", "timeout": PATIENCE_S}
            done = subprocess.run([self.executable, *arguments], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    @contextmanager
    def session(self, *arguments, cwd=None, prompt=PROMPT):
        with self._offline() as (model, offline), tempfile.TemporaryFile("w+") as output:
            usual, env = self.launch(model.address, prompt)
            process = subprocess.Popen(
                [self.executable, *usual, *arguments],
                cwd=cwd or self.project.root,
                env=offline | env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                yield Session(self, model, process, output)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    @contextmanager
    def _offline(self):
        """A model server, and an environment that sends it whatever else the host would fetch. It refuses that."""
        with closing(ModelServer()) as model:
            proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), model.address)
            yield model, self.env | proxies | {"NO_PROXY": "127.0.0.1", "AWS_EC2_METADATA_DISABLED": "true"}

    def save(self, path, text):
        (self.home / path).parent.mkdir(exist_ok=True)
        (self.home / path).write_text(text)


class Session:
    def __init__(self, host, model, process, output):
        self.host, self.model, self._process, self._output = host, model, process, output
        self.request = {}
        assert self._next() is not None, self.output

    @property
    def output(self):
        return os.pread(self._output.fileno(), 1 << 20, 0).decode()

    def use(self, tool, **arguments):
        return self._use(Use(tool, arguments))

    def read(self, path):
        return self._use(self.host.read(path))

    def write(self, path, text):
        return self._use(self.host.write(path, text))

    def edit(self, path, old_line, new_line):
        return self._use(self.host.edit(path, old_line, new_line))

    def shell(self, command):
        return self._use(self.host.shell(command))

    def mcp(self, tool, **arguments):
        return self._use(self.host.mcp(tool, arguments))

    def server_environment(self):
        """The environment that the host has given to Graphlin's MCP server."""
        processes = psutil.Process(self._process.pid).children(recursive=True)
        return [process for process in processes if process.cmdline()[-1:] == ["mcp"]][-1].environ()

    def say(self, text="Done."):
        self.model.answers.put(Say(text))
        if (reply := self._next()) is None:
            assert self._process.returncode == 0, self.output
        return reply

    def _use(self, use):
        self.model.answers.put(use)
        reply = self._next()
        assert reply is not None, self.output
        return reply

    def _next(self):
        """What the next request adds to the conversation after the model's own answer, as JSON text."""
        deadline = time.monotonic() + PATIENCE_S
        while self._process.poll() is None:
            assert time.monotonic() < deadline, self.output
            with suppress(queue.Empty):
                known = len(self.request.get(self.host.conversation, ()))
                self.request = self.model.asked.get(timeout=0.05)
                return json.dumps(self.request[self.host.conversation][known and known + 1 :], ensure_ascii=False)
        return None


class Claude(Host):
    name, conversation = "claude", "messages"
    server = "graphlin"

    def prepare(self):
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        self.env |= dict.fromkeys(quiet, "1") | {"CLAUDE_CODE_TMPDIR": self.env["TMPDIR"]}

    def launch(self, address, prompt):
        tools = f"--allowedTools=Bash,Read,Write,Edit,mcp__{self.server}"
        arguments = ["-p", prompt, "--permission-mode=acceptEdits", tools]
        return arguments, {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": DUMMY_KEY}

    def read(self, path):
        return Use("Read", {"file_path": path})

    def write(self, path, text):
        return Use("Write", {"file_path": path, "content": text})

    def edit(self, path, old, new):
        return Use("Edit", {"file_path": path, "old_string": old, "new_string": new})

    def shell(self, command):
        return Use("Bash", {"command": command})

    def mcp(self, tool, arguments):
        return Use(f"mcp__{self.server}__{tool}", arguments)


class Codex(Host):
    """Its default model calls tools from JavaScript."""

    name, conversation = "codex", "input"

    def prepare(self):
        # Left to itself, Codex begins without an MCP server that is slow to start.
        patient = f"mcp_optional_startup_grace_ms = {PATIENCE_S * 1000}\n"
        self.save(".codex/config.toml", patient + "check_for_update_on_startup = false\n[analytics]\nenabled = false\n")

    def launch(self, address, prompt):
        provider = f'{{name="scripted", base_url="{address}/v1", wire_api="responses", env_key="SCRIPTED_KEY"}}'
        settings = ["-c", "model_provider=scripted", "-c", f"model_providers.scripted={provider}"]
        return ["exec", "-s", "workspace-write", *settings, prompt], {"SCRIPTED_KEY": DUMMY_KEY}

    def trust_hooks(self):
        """Stores what Codex stores when its user reviews the hooks."""
        hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "0"}}}
        listing = {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project.root)]}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with (
            self._offline() as (_, env),
            subprocess.Popen([self.executable, "app-server"], env=env, cwd=self.project.root, **pipes) as server,
        ):
            print(
                *map(json.dumps, (hello, {"method": "initialized"}, listing)), sep="\n", file=server.stdin, flush=True
            )
            [listed] = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"]["data"]
        assert listed["hooks"]
        assert not listed["warnings"] + listed["errors"]
        with (self.home / ".codex/config.toml").open("a") as config:
            for hook in listed["hooks"]:
                # A plugin's hook has a second hash, of the plugin's files.
                hashes = zip(("trusted_hash", "trusted_content_hash"), hook["currentHash"].split("/"), strict=False)
                config.write(f'\n[hooks.state."{hook["key"]}"]\n')
                config.writelines(f'{name} = "{value}"\n' for name, value in hashes)

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        return self._patch(f"*** Add File: {path}\n" + "".join(f"+{line}\n" for line in text.splitlines()))

    def edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}\n@@\n-{old}\n" + "".join(f"+{line}\n" for line in new.split("\n")))

    def shell(self, command):
        return self._call("exec_command", {"cmd": command, "login": False})

    def mcp(self, tool, arguments):
        return self._call(f"mcp__graphlin__{tool}", arguments)

    def _patch(self, hunks):
        return self._call("apply_patch", f"*** Begin Patch\n{hunks}*** End Patch\n")

    def _call(self, tool, argument):
        wait = json.dumps({"yield_time_ms": PATIENCE_S * 1000})
        return Use("exec", f"// @exec: {wait}\ntext(await tools.{tool}({json.dumps(argument)}))")


class Gemini(Host):
    name, conversation = "gemini", "contents"

    def prepare(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.save(".gemini/settings.json", json.dumps(settings, indent=2))
        self.env |= {"GEMINI_API_KEY": DUMMY_KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "1"}

    def launch(self, address, prompt):
        return ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt], {"GOOGLE_GEMINI_BASE_URL": address}

    def read(self, path):
        return Use("read_file", {"file_path": path})

    def write(self, path, text):
        return Use("write_file", {"file_path": path, "content": text})

    def edit(self, path, old, new):
        return Use("replace", {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new})

    def shell(self, command):
        return Use("run_shell_command", {"command": command})

    def mcp(self, tool, arguments):
        return Use(f"mcp_graphlin_{tool}", arguments)


class Hermes(Host):
    name, conversation, folder = "hermes", "messages", "hermes/bin"

    def prepare(self):
        self.save(
            ".hermes/config.yaml",
            "model:\n  provider: custom\n  default: scripted\n  context_length: 200000\n"
            f"  base_url: ${{SCRIPTED_URL}}\n  api_key: {DUMMY_KEY}\n"
            "agent:\n  verify_on_stop: false\nlsp:\n  enabled: false\n"
            "auxiliary:\n  title_generation:\n    enabled: false\n"
            "security:\n  tirith_enabled: false\n  allow_lazy_installs: false\n",
        )

    def launch(self, address, prompt):
        return ["chat", "-q", prompt], {"SCRIPTED_URL": f"{address}/v1"}

    def read(self, path):
        return Use("read_file", {"path": path})

    def write(self, path, text):
        return Use("write_file", {"path": path, "content": text})

    def edit(self, path, old, new):
        return Use("patch", {"mode": "replace", "path": path, "old_string": old, "new_string": new})

    def shell(self, command):
        return Use("terminal", {"command": command})

    def mcp(self, tool, arguments):
        return Use(f"mcp__graphlin__{tool}", arguments)
