"""What the tests in Python share: the build, commands, the docs' examples and a known terrain."""

import json
import os
import re
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("UNDERFOOT_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin" / "underfoot"


def run(*command: object, env: Mapping[str, object] = {}, cwd: Path | None = None) -> str:
    """Returns standard output. `env` is added to this process's."""
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True,
                          env=os.environ | {name: str(value) for name, value in env.items()})
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def refusal_of(*arguments: object) -> str:
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


def exported(database: Path, output: Path, *options: object) -> tuple[Any, str]:
    """What `export --json` prints, and its notes and warnings."""
    done = subprocess.run([PROGRAM, "export", database, "-o", output, "--json", *map(str, options)],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def height_by_program(database: Path, x: float, y: float) -> float:
    return float(run(PROGRAM, "query", database, x, y).splitlines()[1].split(",")[2])


def example(page: str, heading: str, folder: Path) -> str:
    """`save_blocks` for what stands under a heading of the docs."""
    text = (ROOT / "docs" / page).read_text()
    section = re.split(r"^## ", text.split(f"# {heading}\n")[1], flags=re.MULTILINE)[0]
    return save_blocks(section, folder)


def save_blocks(text: str, folder: Path) -> str:
    """Saves each block of code that begins by naming its file. Returns the shell's blocks, as one
    script."""
    script = ""
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "sh":
            script += code
        else:
            (folder / code.split()[1]).write_text(code)
    return script


def bash(script: str, folder: Path, env: Mapping[str, object] = {},
         hidden: Sequence[Path] = ()) -> str:
    """Runs a script. Where the system allows, it alone finds the `hidden` folders empty, and the
    `hidden` files too."""
    command = ["bash", "-euo", "pipefail", "-c", script]
    if hidden and can_hide():
        hide = ('while [[ $1 != -- ]]; do if [[ -d $1 ]]; then mount -t tmpfs none "$1"; '
                'elif [[ -e $1 ]]; then mount --bind /dev/null "$1"; fi; shift; done; '
                'exec "${@:2}"')
        command = ["unshare", "-rm", "bash", "-ec", hide, "-", *map(str, hidden), "--", *command]
    return run(*command, env=env, cwd=folder)


def can_hide() -> bool:
    trial = ["env", "unshare", "-rm", "mount", "-t", "tmpfs", "none", str(BUILD)]
    return subprocess.run(trial, capture_output=True).returncode == 0


@contextmanager
def served(database: Path, *options: str) -> Iterator[str]:
    """Yields the server's name."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    with subprocess.Popen([PROGRAM, "serve", database, "--name", name, *options],
                          stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout and server.stdout.readline().startswith("ready")
            yield name
        finally:
            server.terminate()


def write_raster(path: Path, heights: NDArray[Any], west: float, south: float,
                 spacing: float = 1) -> None:
    """An ESRI .bil file. Row 0 of `heights` is the southernmost."""
    rows, columns = heights.shape
    heights[::-1].astype("<f4").tofile(path)
    path.with_suffix(".hdr").write_text(
        f"NROWS {rows}\nNCOLS {columns}\nNBITS 32\nPIXELTYPE FLOAT\nBYTEORDER I\n"
        f"ULXMAP {west}\nULYMAP {south + (rows - 1) * spacing}\nXDIM {spacing}\nYDIM {spacing}\n")


# The site is 1024 m square, from this corner, which is its layout's origin. Its southern half is a
# plane of forest that rises 1/8 to the east and 1/16 to the north; its northern half is rough too.
# A concrete deck at DECK_Z covers 100 to 120 m east and north. Its heights are stored exactly.
X0, Y0, Z0 = 500_000.0, 4_400_000.0, 100.0
DECK_Z = 140.0
PLANE_NORMAL = np.array([-1 / 8, -1 / 16, 1]) / np.linalg.norm([1 / 8, 1 / 16, 1])
POSTS = Z0 + np.arange(1025) / 8 + np.arange(1025)[:, None] / 16
POSTS[513:] += np.random.default_rng(1).integers(0, 64, (512, 1025)) / 64


def ground_at(x: ArrayLike, y: ArrayLike) -> Any:
    """The site's ground, by plain bilinear interpolation."""
    (i, u), (j, v) = np.divmod(np.subtract(x, X0), 1), np.divmod(np.subtract(y, Y0), 1)
    i, j = i.astype(int), j.astype(int)
    return ((POSTS[j, i] * (1 - u) + POSTS[j, i + 1] * u) * (1 - v)
            + (POSTS[j + 1, i] * (1 - u) + POSTS[j + 1, i + 1] * u) * v)


def write_site(folder: Path) -> Path:
    write_raster(folder / "dem.bil", POSTS, X0, Y0)
    (folder / "deck.obj").write_text("v 0 0 0\nv 20 0 0\nv 20 20 0\nv 0 20 0\nf 1 2 3 4\n")
    (folder / "layout.toml").write_text(f"""
        crs = "EPSG:26911"
        origin = [{X0}, {Y0}, {Z0}]
        [[source]]
        path = "dem.bil"
        material = "forest"
        [[source]]
        path = "deck.obj"
        up = "z"
        spacing = 1.0
        material = "concrete"
        place = {{ x = {X0 + 100}, y = {Y0 + 100}, z = {DECK_Z} }}
        """)
    run(PROGRAM, "compile", folder / "layout.toml", "-o", folder / "site.ufdb")
    return folder / "site.ufdb"
