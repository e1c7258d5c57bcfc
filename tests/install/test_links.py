"""The manual's links work, both here and in the installed copy, which has only docs/."""

import re
from collections import Counter
from pathlib import Path
from typing import Iterator, NamedTuple

from harness import ROOT, run

DOCS = ROOT / "docs"
INDEX = DOCS / "README.md"
MANUAL = sorted(DOCS.rglob("*.md"))


class Link(NamedTuple):
    page: Path
    text: str
    file: Path
    anchor: str

    def __repr__(self) -> str:
        return f"{self.page.relative_to(ROOT)}: [{self.text}]({self.file}#{self.anchor})"


def prose_of(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links_in(page: Path) -> Iterator[Link]:
    """Includes pictures, and leaves out links to the web."""
    for text, target in re.findall(r"\[([^][]*)\]\(([^)\s]+)\)", prose_of(page)):
        if not re.match(r"https?://", target):
            path, _, anchor = target.partition("#")
            yield Link(page, text, (page.parent / path).resolve() if path else page, anchor)


def anchors_of(page: Path) -> Iterator[str]:
    """As GitHub derives them from the headings. It numbers those that repeat."""
    seen: Counter[str] = Counter()
    for heading in re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def resolves(file: Path, anchor: str) -> bool:
    return file.exists() and (not anchor or anchor in anchors_of(file))


LINKS = [link for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL)
         for link in links_in(page)]


def test_every_link_anchor_and_picture_resolves() -> None:
    assert [link for link in LINKS if not resolves(link.file, link.anchor)] == []


def test_no_link_leaves_the_manual() -> None:
    assert [link for link in LINKS if link.page in MANUAL and DOCS not in link.file.parents] == []


def test_no_link_has_the_file_name_of_a_page_as_its_text() -> None:
    assert [link for link in LINKS if link.page in MANUAL and ".md" in link.text] == []


def test_every_picture_is_used() -> None:
    assert set((DOCS / "images").iterdir()) - {link.file for link in LINKS} == set()


def test_the_index_links_every_page() -> None:
    assert set(MANUAL) - {link.file for link in links_in(INDEX)} == {INDEX}


def test_every_page_that_the_source_names_exists() -> None:
    mentions = run("git", "grep", "-IoE", r"\bdocs/[A-Za-z0-9_/-]+\.md(#[a-z0-9-]+)?", "--",
                   ":!*.md", ":!tests/released", cwd=ROOT).splitlines()
    missing = []
    for mention in mentions:
        path, _, anchor = mention.rpartition(":")[2].partition("#")
        if not resolves(ROOT / path, anchor):
            missing.append(mention)
    assert missing == []
