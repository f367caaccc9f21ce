"""The `stacklearn` command: copy the lessons to a working folder, and open the first one."""

import json
import sys
from pathlib import Path

from .language import N_, _

USAGE = N_("""usage: stacklearn [FOLDER] [JupyterLab options]

Copies the lessons into FOLDER (default: stacklearn-lessons) and opens lesson 1 in JupyterLab.
A file that is already there is never overwritten. Options such as --port=8890 or --no-browser
go to JupyterLab; `jupyter lab --help` lists them.""")

# JupyterLab drops the connection, with no message, when an upload is larger than this.
UPLOAD_BYTES = 200 * 2**20


def shipped_lessons() -> list[Path]:
    package = Path(__file__).parent
    in_wheel, in_checkout = package / "lessons", package.parent / "notebooks"
    return sorted((in_wheel if in_wheel.is_dir() else in_checkout).glob("[0-9][0-9]_*.ipynb"))


def _cells(notebook: Path) -> list[str] | None:
    """What a notebook says. Running it changes only the outputs, and that is not a difference."""
    try:
        return ["".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def copy_lessons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in shipped_lessons():
        try:
            with open(folder / lesson.name, "xb") as copy:
                copy.write(lesson.read_bytes())
        except FileExistsError:
            if _cells(folder / lesson.name) != _cells(lesson):
                print(
                    _(
                        "Kept your {name}, which differs from the shipped lesson. For a fresh "
                        "copy, rename yours and run stacklearn again, or run: stacklearn "
                        "NEW_FOLDER",
                        name=lesson.name,
                    )
                )


def split_arguments(arguments: list[str], flags: set[str]) -> tuple[Path, list[str]]:
    """The folder is the first word that is neither an option nor an option's value."""
    for k, (before, word) in enumerate(zip(["", *arguments], arguments)):
        is_value = before.startswith("-") and "=" not in before and before.lstrip("-") not in flags
        if not word.startswith("-") and not is_value:
            return Path(word).expanduser(), arguments[:k] + arguments[k + 1 :]
    return Path("stacklearn-lessons"), arguments


def main() -> None:
    if {"-h", "--help"} & set(sys.argv):
        print(_(USAGE))
        return
    from jupyterlab.labapp import LabApp

    folder, options = split_arguments(sys.argv[1:], {"allow-root", *LabApp.flags})
    try:
        copy_lessons(folder)
    except OSError as error:
        sys.exit(
            _(
                "Cannot put the lessons in {folder}: {error}. Choose another folder.",
                folder=folder,
                error=error.strerror,
            )
        )
    print(_("The lessons are in {folder}", folder=folder.resolve()), flush=True)
    ours = {
        "ServerApp.root_dir": folder.resolve(),
        "LabApp.default_url": f"/lab/tree/{shipped_lessons()[0].name}",
        "ServerApp.tornado_settings": {"websocket_max_message_size": UPLOAD_BYTES},
    }
    given = {option.split("=")[0] for option in options}
    LabApp.launch_instance(
        [f"--{key}={value}" for key, value in ours.items() if f"--{key}" not in given] + options
    )
