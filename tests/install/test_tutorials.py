"""Each tutorial, followed as it is written, shows what its text says."""

import os
import re
import uuid
from pathlib import Path

import pytest
from harness import BUILD, PROGRAM, ROOT, bash, save_blocks


def follow(page: str, folder: Path) -> str:
    """Returns what its commands print. A server gets a name that no other test has."""
    text = (ROOT / "docs" / "tutorials" / page).read_text()
    text = re.sub(r'(--name |status |event |attach |attach\(")town\b',
                  rf"\1town-{uuid.uuid4().hex[:12]}", text)
    stop_servers = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
    path = f"{PROGRAM.parent}:/usr/bin:{os.environ['PATH']}"
    return bash(stop_servers + save_blocks(text, folder), folder,
                {"PATH": path, "PYTHONPATH": BUILD / "python"})


def numbers_after(start: str, output: str) -> list[float]:
    line = re.findall(rf"^{start}(.*)$", output, re.MULTILINE)[0]
    return [float(word) for word in re.findall(r"[\d.]+", line)]


def test_the_proving_ground(tmp_path: Path) -> None:
    output = follow("proving-ground.md", tmp_path)
    assert re.findall(r",(asphalt|grass),", output) == ["asphalt", "grass"]
    assert numbers_after("Road:", output) == pytest.approx([440 * 9.81 / 1000] * 2, abs=0.1)
    (least, most), (smooth_least, smooth_most) = (numbers_after(f"Grass, {surface}:", output)
                                                  for surface in ("linear", "smooth"))
    assert most - least > 3 * (smooth_most - smooth_least)
    assert (tmp_path / "loads.png").exists()


def test_the_town(tmp_path: Path) -> None:
    output = follow("town.md", tmp_path)
    assert re.findall(r"^80,0,([\d.]+),.*,(asphalt|concrete),", output, re.MULTILINE) == [
        ("0.000000", "asphalt"), ("5.600000", "concrete")]
    assert numbers_after("height (?=.*least friction)", output) == [0, 0.12, 0.1]
    assert (tmp_path / "wheel.png").exists()


def test_the_off_road_study(tmp_path: Path) -> None:
    output = follow("off-road.md", tmp_path)
    assert numbers_after("After the storm:", output)[1] > 2 * numbers_after("Dry:", output)[1]
    first, second, third = (numbers_after(f"Axle {axle}:", output)[0] for axle in (1, 2, 3))
    assert 0 < first < second < third < 1.5 * first
    assert (tmp_path / "sinkage.png").exists()
