"""user_script.py FILE.ufdb FILE.fmu ATTACHING.fmu HOST/SHARE SERVER FOLDER: uses the package and
the FMUs, and prints what they answer. It runs on Windows and on Linux, and both must print the
same."""

import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import numpy as np
import underfoot
from importer import Instance

X, Y = np.meshgrid(np.arange(8, 16, 1 / 16), np.arange(8, 16, 1 / 16))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def heights_of(terrain: underfoot.Terrain) -> str:
    return digest(np.asarray(terrain.query(X, Y).z).tobytes())


def use_events(terrain: underfoot.Terrain) -> None:
    # Each thread that has used the library ends before the terrain does.
    with ThreadPoolExecutor(4) as pool:
        print(set(pool.map(heights_of, [terrain] * 8)))
        print(pool.submit(terrain.crater, (12, 12), 2, 0.5).result().state_hash)
        print(pool.submit(terrain.event, 1).result().kind)
    print(heights_of(terrain), terrain.route((2, 2), (60, 50)).length)
    print(terrain.cursor().height_scan([(12, 12, 1), (9, 9, 1)], 0, [(0, 0), (1, 0.5)]).z.tolist())
    # This map is several times as large as the buffer of a server's pipe.
    truck = underfoot.Vehicle(mass=3000, wheels=4, power=120e3, width=2)
    print(digest(terrain.mobility(truck, spacing=0.125).speed.tobytes()))


def use_soil(database: Path, folder: Path) -> None:
    with underfoot.open(database, soil="4M") as terrain:
        cursor = terrain.cursor()
        for x in np.arange(10, 12, 1 / 64):
            step = cursor.soil_step(hub=(x, 10, 0.4), axle=(0, 1, 0), velocity=(1, 0, 0), spin=2.5,
                                    radius=0.47, width=0.3, dt=1 / 64)
        print([float(part) for part in step.force], heights_of(terrain))
        # Windows' own limit is 260 characters, unless a path is written in a special way.
        terrain.save_ruts(folder / ("r" * 240))
        terrain.reset_ruts()
        terrain.load_ruts(folder / ("r" * 240))
        terrain.export_ruts(folder / "ruts.tif")
        print(heights_of(terrain), digest((folder / "ruts.tif").read_bytes()))


def use_fmu(fmu: Path, folder: Path) -> None:
    for realtime in 0, 1:
        with Instance(fmu, folder / "fmu") as model:
            model.set({"realtime": realtime, "frame.yaw": 0.3, "wheel[1].radius": 0.47})
            model.start()
            for tick in range(50):
                model.set({"wheel[1].x": 20 + tick / 100, "wheel[1].y": 5, "wheel[1].z": 0.42,
                           "wheel[1].vx": 1, "wheel[1].spin": 2.5})
                model.step(tick / 100, 0.01)
            assert model["wheel[1].soil.fz"] > 100
            print([model[f"wheel[1].{name}"] for name in
                   "height nx contact.z contact.penetration soil.fx soil.fz soil.my".split()])


def use_attaching_fmu(fmu: Path, share: str, server: str, folder: Path) -> None:
    """On Windows the share is the root of this drive. Linux ignores a host's name."""
    host = share if sys.platform == "win32" else share.split("/")[0]
    path = (folder / "attaching/resources").as_posix().removeprefix(folder.drive)
    with Instance(fmu, folder / "attaching", resources=f"file://{host}{quote(path)}") as model:
        model.set({"server": server.encode(), "wheel[1].x": 12, "wheel[1].y": 12})
        model.start()
        assert model["wheel[1].height"] < -0.4  # In the crater.
        print(model["wheel[1].height"])


def main() -> None:
    database, fmu, attaching = map(Path, sys.argv[1:4])
    share, server, folder = sys.argv[4], sys.argv[5], Path(sys.argv[6])
    use_events(underfoot.open(database))
    use_events(underfoot.attach(server))
    use_attaching_fmu(attaching, share, server, folder)
    use_soil(database, folder)
    use_fmu(fmu, folder)
    try:
        underfoot.open(folder / "missing.ufdb")
    except underfoot.FileError as error:
        print(ascii(str(error).removeprefix(str(folder.parent)).replace("\\", "/")))


if __name__ == "__main__":
    main()
