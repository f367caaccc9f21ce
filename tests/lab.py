"""Drives a real JupyterLab in Chromium, for the browser tests, the pictures and the benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

import nbformat

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find_chromium():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield browser
        browser.close()


@contextmanager
def server(folder, command=(sys.executable, "-m", "stacklearn")):
    """Start JupyterLab as a learner does, with private settings. Yields (address, token)."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token, private = token_hex(), Path(folder) / ".jupyter"
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    env = os.environ | {name: str(private / name) for name in names} | {"JUPYTER_TOKEN": token}
    options = [
        f"--port={port}", "--no-browser", "--allow-root", "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    news = private / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    news.mkdir(parents=True)
    (news / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with open(private / "log", "w") as log:
        process = subprocess.Popen(
            [*command, str(folder), *options], env=env, stdout=log, stderr=log, cwd=folder
        )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, (private / "log").read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", token
    finally:
        process.terminate()
        process.wait(30)


class Lab:
    """One browser tab, the size of a small projector."""

    def __init__(self, browser, folder, address, token):
        self.folder, self.errors, self.made = Path(folder), [], 0
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.page.set_default_timeout(20_000)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.page.goto(f"{address}/?token={token}")
        self.page.wait_for_function("window.jupyterapp !== undefined")
        self.page.evaluate("jupyterapp.restored.then(() => null)")
        self.wait_for_kernel()

    def command(self, name, **args):
        script = "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)"
        self.page.evaluate(script, [name, args])

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def open(self, name):
        self.page.evaluate(
            """async () => {
                for (const tab of [...jupyterapp.shell.widgets("main")]) {
                    await tab.sessionContext?.shutdown();
                    tab.dispose();
                }
            }"""
        )
        self.command("docmanager:open", path=name)
        self.wait_for_kernel()

    def run(self, *cells):
        """Run cells in a new notebook, and return the last widget."""
        self.made += 1
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / f"scratch{self.made}.ipynb")
        self.open(f"scratch{self.made}.ipynb")
        self.command("notebook:run-all-cells")
        return self.widget()

    def evaluate(self, expression):
        """A number from the kernel, once the browser's changes have reached it."""
        self.page.wait_for_timeout(500)
        script = """async code => {
            const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
            const asked = {code: "", user_expressions: {it: code}};
            const reply = await kernel.requestExecute(asked).done;
            return reply.content.user_expressions.it.data["text/plain"];
        }"""
        return float(self.page.evaluate(script, f"float({expression})"))

    def widget(self):
        widget = self.page.locator(".jp-OutputArea .sl:not(.sl .sl)").last
        widget.locator(".sl-frame").first.wait_for(state="attached")
        widget.evaluate("box => box.scrollIntoView()")
        return widget

    def theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(
            f'body[data-jp-theme-name="JupyterLab {name}"]', state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


@contextmanager
def jupyterlab(folder, browser):
    with server(folder) as (address, token):
        lab = Lab(browser, folder, address, token)
        yield lab
        lab.page.close()
