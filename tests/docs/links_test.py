"""The manual's links lead somewhere, and the README lists every page."""

import os
import re
import unittest
from pathlib import Path

SOURCE = Path(os.environ["SOURCE_DIR"]).resolve()
PAGES = sorted(SOURCE.glob("docs/*.md"))


def links(page):
    """Yields the file and the anchor of each link within the project."""
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), flags=re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Links(unittest.TestCase):
    def test_links_resolve(self):
        for page in [SOURCE / "README.md", *PAGES]:
            for path, anchor in links(page):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(path))

    def test_links_stay_within_what_is_installed(self):
        installed = {SOURCE / "README.md", SOURCE / "LICENSE", *SOURCE.glob("docs/*")}
        for page in [SOURCE / "README.md", *PAGES]:
            outside = {path for path, _ in links(page)} - installed
            self.assertFalse(outside, f"{page.name}: name a source file in backticks, without a link")

    def test_the_readme_lists_every_page(self):
        self.assertLessEqual(set(PAGES), {path for path, _ in links(SOURCE / "README.md")})


if __name__ == "__main__":
    unittest.main()
