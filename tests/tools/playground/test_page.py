"""The box around the code: edits, the menu, the keyboard, and when Python cannot be had."""

import pytest

from tools.playground.driver import Box

NO_STORAGE = """for (const name of ["getItem", "setItem", "removeItem"]) {
    const method = Storage.prototype[name];
    Storage.prototype[name] = function (key, ...rest) {
        if (key.startsWith("lsvi")) throw new DOMException("denied", "SecurityError");
        return method.call(this, key, ...rest);
    };
}"""


def saved(box):
    with box.tab.expect_download() as download:
        box["download"].click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8")


def test_an_edit_survives_a_reload_and_a_new_edition_until_it_is_reset(open_page):
    box = Box(open_page()[0])
    original, built = saved(box)[1], box["output"].inner_text()
    box.write("print('β')")
    box.tab.reload()
    assert saved(box) == ("playground-1.py", "print('β')\n")
    assert "changed" not in box.root.inner_text()

    def new_edition(route):
        route.fulfill(
            body=route.fetch().text().replace("MyAgent", "Ours"), content_type="text/html"
        )

    box.tab.route("**/playground.html", new_edition)
    box.tab.reload()
    assert box["editor"].inner_text() == "print('β')"
    assert "the book's code has changed" in box.root.inner_text()
    box["reset"].click()
    assert "changed" not in box.root.inner_text()
    box["editor"].press("ControlOrMeta+z")
    assert box["editor"].inner_text() == "print('β')"
    box["reset"].click()
    box.tab.reload()
    assert saved(box)[1] == original.replace("MyAgent", "Ours")
    assert box["output"].inner_text() == built.replace("MyAgent", "Ours")


def test_the_menu_and_links_choose_a_start_and_each_keeps_its_edit(open_page):
    tab = open_page()[0]
    box, menu = Box(tab), tab.get_by_label("Start from")
    assert tab.locator('[data-lsvi="box"]').count() == 1
    box.write("mine = 1")
    menu.select_option(label="Your own MDP")
    tab.reload()
    assert "LinearMDP" in box["editor"].inner_text()
    tab.goto(f"{tab.url}#sec-playground-agent")
    tab.get_by_role("heading", name="UCB-LSVI in full").wait_for()
    assert box["editor"].inner_text() == "mine = 1"


def test_the_keyboard_alone_edits_leaves_the_editor_and_runs_even_from_disk(open_page):
    tab = open_page(from_disk=True)[0]
    box = Box(tab)
    box["editor"].press("ControlOrMeta+a")
    tab.keyboard.type("if 1 / 2:\nx = 3")  # elsewhere on a page, / opens the search
    assert box["editor"].inner_text() == "if 1 / 2:\n    x = 3"
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.dataset.lsvi") == "run"
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Shift+Enter")
    assert "python -m http.server" in box.result()


def test_without_storage_the_reader_is_told_to_download(open_page):
    box = Box(open_page(script=NO_STORAGE)[0])
    box.write("x = 1")
    assert "not keeping your edit" in box.root.inner_text()
    assert saved(box)[1] == "x = 1\n"


@pytest.mark.parametrize("lost", ["worker.js", "numpy.zip"])
def test_a_failed_download_is_reported_and_can_be_tried_again(open_page, lost):
    tab, requests = open_page()
    tab.context.route(f"**/{lost}*", lambda route: route.fulfill(status=404))
    for _ in range(2):
        assert "Python could not be loaded" in Box(tab).run()
    assert sum(lost in url for url in requests) == 2
