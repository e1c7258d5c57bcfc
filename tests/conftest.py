"""Fixtures of the tests in Python, which import the package from the build tree."""

import re
import sys
import uuid
from pathlib import Path

import pytest
from harness import BUILD, X0, Y0, refusal_of, write_site

sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The database that harness.py describes."""
    return write_site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def small(site: Path) -> str:
    """The least memory that the site can have, which holds under half of its pages."""
    refusal = refusal_of("serve", site, "--name", f"test-{uuid.uuid4().hex}", "--memory", "1K")
    return str(re.findall(r"at least (\w+)", refusal)[0])


@pytest.fixture
def scenario(tmp_path: Path) -> Path:
    """Ice at 1 s around 50 m east and north on the site, and water up to 110 m at 2 s."""
    path = tmp_path / "scenario.toml"
    path.write_text(f"""
        [[event]]
        time = 1.0
        kind = "patch"
        at = [{X0 + 50}, {Y0 + 50}]
        radius = 5.0
        friction = 0.125
        [[event]]
        time = 2.0
        kind = "flood"
        at = [{X0 + 5}, {Y0 + 5}]
        level = 110.0
        """)
    return path
