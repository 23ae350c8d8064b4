"""What can be wrong with a page. Each check returns a list of faults, empty if there are none."""

import functools
import re
from urllib.parse import unquote, urlsplit

from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup

from tools import browser

PHONE = {"width": 390, "height": 844}
MAX_BYTES = 2_000_000

COLOUR_RULES = ["color-contrast", "link-in-text-block"]

# axe's time grows with the number of elements, and most are pieces of formulas or tokens of code.
# Empty each formula, keeping its width. Of the plain spans that have the same classes, as do all
# the elements round them, leave three as they are and make the rest mere text.
THIN_OUT = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    for (const [e, width] of all("mjx-math").map(e => [e, e.offsetWidth])) {
        e.style.minWidth = `${width}px`;
        e.replaceChildren();
        e.nextSibling?.remove();
    }
    for (const e of all("span.math:not(.lsvi-wide):has(mjx-container)")) e.textContent = "maths";
    const counts = new Map();
    const path = e => e ? `${path(e.parentElement)} ${e.tagName}.${e.className}` : "";
    for (const e of all("article :is(span, code, em, strong)").reverse()) {
        if (e.childElementCount || e.attributes.length > e.hasAttribute("class")) continue;
        const key = `${path(e)} ${e.textContent.trim().length > 1}`, count = counts.get(key) ?? 0;
        if (count >= 3) e.replaceWith(e.textContent);
        else counts.set(key, count + 1);
    }
}"""

# Contrast is axe's slowest rule, and a page has thousands of code tokens in a few colours. So it
# gets three pieces of text for each look: the colours and type of an element and all around it.
SAMPLE_EACH_LOOK = """() => {
    const looks = new Map(), counts = new Map();
    for (const e of document.querySelectorAll("article, article *")) {
        const s = getComputedStyle(e);
        const own = [s.color, s.background, s.opacity, s.filter, s.fontSize, s.fontWeight];
        const look = `${looks.get(e.parentElement)} ${e.tagName} ${own}`;
        looks.set(e, look);
        const words = [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim().length > 1);
        const count = counts.get(look) ?? 0;
        const chosen = count < 3 && words && e.checkVisibility();
        if (chosen) counts.set(look, count + 1);
        e.toggleAttribute("data-sample", chosen);
    }
    axe.configure({rules: [{id: "color-contrast", selector: "[data-sample]"}]});
}"""

SCROLLERS_AND_THEIR_SIGNS = """[...document.querySelectorAll("pre, article div, mjx-container")]
    .filter(e => e.scrollWidth > e.clientWidth + 2 && getComputedStyle(e).overflowX == "auto")
    .map(e => `${getComputedStyle(e).backgroundImage}: ${e.textContent.trim().slice(0, 60)}`)"""


def loading(tab, base, path):
    """Load a page. A request that would leave the site is stopped before it is sent."""
    faults = []

    def stop(route):
        faults.append(f"external request: {route.request.url}")
        route.abort()

    tab.route(re.compile(f"^(?!{re.escape(base)}|blob:)"), stop)
    tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    tab.on("console", lambda log: log.type == "error" and faults.append(f"logged: {log.text}"))
    tab.on("response", lambda r: r.status >= 400 and faults.append(f"{r.status}: {r.url}"))
    browser.load(tab, base + path)
    browser.open_dropdowns(tab)
    return faults


def sideways(tab):
    """On a desktop, no cell and no output scrolls."""
    return tab.evaluate(
        """() => [...document.querySelectorAll("article :is(pre, .text_html)")]
            .filter(e => e.scrollWidth > e.clientWidth + 2)
            .map(e => `scrolls on a desktop: ${e.textContent.trim().slice(0, 60)}`)"""
    )


def maths(tab):
    return tab.evaluate(
        r"""() => {
            const all = selector => [...document.querySelectorAll(selector)];
            const markup = /.{0,30}(\$|\\[a-z]{2,}|\{[a-z:]+\}`|\*\*).{0,30}/g;
            const prose = document.querySelector("article").cloneNode(true);
            prose.querySelectorAll(".cm-editor").forEach(e => e.remove());
            prose.querySelectorAll(".math, pre, code, .cell_output, .sig, .field-list strong")
                .forEach(e => e.remove());
            return [
                ...all(".math:not(:has(mjx-container))").map(e => `not typeset: ${e.textContent}`),
                ...all("mjx-merror, mjx-mtext[style*='red']").map(
                    e => `bad maths: ${e.closest("mjx-container").textContent}`),
                ...(prose.textContent.match(markup) ?? []).map(text => `raw markup: ${text}`),
            ];
        }"""
    )


def pictures(tab):
    return tab.evaluate(
        r"""() => [...document.querySelectorAll("article img")].flatMap(img => [
            ...(img.naturalWidth ? [] : [`broken picture: ${img.src}`]),
            ...(img.alt.split(/\s+/).length >= 5 ? [] : [`alt text says too little: ${img.alt}`]),
        ])"""
    )


def width(tab):
    """On a phone, whatever is too wide must scroll in a box of its own, and not be cut off."""
    tab.set_viewport_size(PHONE)
    tab.wait_for_function("width => innerWidth == width", arg=PHONE["width"])
    tab.evaluate("dispatchEvent(new Event('resize'))")  # the browser's own may be yet to come
    browser.await_layout(tab)
    return tab.evaluate(
        """() => {
            const edge = document.documentElement.clientWidth + 1;
            const scrolls = e => e.tagName != "ARTICLE" && (
                (/auto|scroll/.test(getComputedStyle(e).overflowX)
                    && e.getBoundingClientRect().right <= edge) || scrolls(e.parentElement));
            const boxes = "p, li, dt, pre, table, img, svg, input, output, code, a, mjx-math";
            return [
                ...(document.documentElement.scrollWidth > edge ? ["the page is too wide"] : []),
                ...[...document.querySelectorAll(`article :is(${boxes}):not(.headerlink)`)]
                    .filter(e => e.getBoundingClientRect().right > edge && !scrolls(e))
                    .map(e => `too wide: ${e.tagName} ${e.parentElement.textContent.slice(0, 60)}`),
            ];
        }"""
    )


def signs(tab):
    """Whatever scrolls sideways says so."""
    found = tab.evaluate(SCROLLERS_AND_THEIR_SIGNS)
    return [f"scrolls with no sign: {box}" for box in found if "scrolls.svg" not in box]


def accessibility(tab):
    """All of axe's rules in the light theme, and those about colour in the dark one."""
    tab.evaluate(THIN_OUT)
    tab.add_script_tag(content=Axe().axe_script)
    faults = []
    for theme, only in [("light", {}), ("dark", {"runOnly": COLOUR_RULES})]:
        tab.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)
        tab.evaluate(SAMPLE_EACH_LOOK)
        # Preloading would have axe itself fetch imported style sheets, from the wrong folder.
        options = {"resultTypes": ["violations"], "preload": False} | only
        found = tab.evaluate("async o => (await axe.run('article', o)).violations", options)
        faults += [
            f"{fault['id']} ({theme}): {fault['nodes'][0]['html'][:150]}"
            for fault in found
            if fault["impact"] in ("serious", "critical")
        ]
    return faults


def sliders(tab):
    """Walk each slider from end to end by keyboard, then tap its low end."""
    faults = []
    for box in tab.locator(".lsvi-slider").all():
        control = box.locator("input")
        name, last = control.get_attribute("aria-label"), int(control.get_attribute("max"))

        def shown(box=box):
            return box.evaluate(
                """box => [box.querySelector("output").textContent,
                    ...[...box.querySelectorAll("img")]
                    .filter(img => img.checkVisibility()).map(img => img.src)]"""
            )

        seen = []
        for key in ["Home"] + ["ArrowRight"] * last:
            control.press(key)
            seen.append(shown())
        if any(len(state) != 2 for state in seen):
            faults.append(f"slider {name}: does not show exactly one picture")
        if len({state[0] for state in seen}) <= last:
            faults.append(f"slider {name}: two stops show the same value")
        if len({state[-1] for state in seen}) <= last // 2 + 1:
            faults.append(f"slider {name}: the picture hardly changes")
        control.tap(position={"x": 3, "y": control.bounding_box()["height"] / 2})
        if shown() == seen[-1]:
            faults.append(f"slider {name}: ignores a tap")
    return faults


@functools.cache
def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@functools.cache
def ids(path):
    return set(re.findall(r' id="([^"]+)"', path.read_text(encoding="utf-8")))


def links(path):
    faults = []
    for link in parse(path).find_all("a", href=True):
        url = urlsplit(link["href"])
        if url.scheme:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        if url.path.startswith("/") or not target.exists():
            faults.append(f"broken link: {link['href']}")
        elif url.fragment and unquote(url.fragment) not in ids(target):
            faults.append(f"no such anchor: {link['href']}")
    return faults


def weight(path):
    files = {path} | {path.parent / img["src"] for img in parse(path).select("article img")}
    size = sum(file.stat().st_size for file in files if file.exists())
    return [f"the page and its pictures take {size:,} bytes"] if size > MAX_BYTES else []
