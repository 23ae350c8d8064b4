"""Fetching the playground's files, and building without them."""

import json
import shutil

import pytest

from tools import preview, products
from tools.book import BookError
from tools.playground import assets


def test_every_package_is_pinned_by_a_hash_and_by_no_address():
    manifest, lock = (
        json.loads((assets.HERE / name).read_text("utf-8"))
        for name in ("package.json", "package-lock.json")
    )
    assert lock["packages"].pop("")["dependencies"] == manifest["dependencies"]
    for package in lock["packages"].values():
        assert package["integrity"].startswith("sha512-") and "resolved" not in package


def test_a_product_is_made_once_for_its_sources_and_a_failure_keeps_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(products, "ROOT", tmp_path)
    monkeypatch.setattr(products, "CACHE", tmp_path / "cache")
    source = tmp_path / "source"

    def fail(folder):
        (folder / "half").touch()
        raise BookError("no network")

    for text in ("old", "new"):
        source.write_text(text)
        with pytest.raises(BookError):
            products.kept("copy", [source], fail)
        folder = products.kept("copy", [source], lambda folder: shutil.copy(source, folder))
        assert products.kept("copy", [source], fail) == folder
        assert [path.read_text() for path in products.CACHE.glob("*/*/*")] == [text]


@pytest.mark.usefixtures("sphinx_here")
@pytest.mark.parametrize("ci", ["", "true"])
def test_without_node_boxes_are_plain_cells_but_ci_fails(sample, tmp_path, monkeypatch, capsys, ci):
    monkeypatch.setattr(products, "CACHE", tmp_path / "empty")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("CI", ci)
    out = tmp_path / "out"
    shutil.copytree(sample.cache_dir, out / "cache")
    if ci:
        with pytest.raises(BookError):
            preview.build(sample, sample.page("second"), out)
        assert "must be built in CI, but npm is not on PATH" in capsys.readouterr().err
        return
    assert preview.build(sample, sample.page("second"), out)
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "Try-it" in line)
    assert "plain cells" in line and "install Node.js" in line
    page = (out / "html" / "book" / "second.html").read_text("utf-8")
    assert "change this" in page and 'data-lsvi="box"' not in page and "boxes.js" not in page
