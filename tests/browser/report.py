"""Drives the HTML report in headless Chromium, by keyboard.

usage: report.py SCREENSHOT_FOLDER [REPORT]...

With reports named, it only takes their screenshots.
"""

import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

FIXTURES = pathlib.Path(os.environ["FIXTURES"])
SCREENSHOTS = pathlib.Path(sys.argv[1])
WIDTH, HEIGHT = 1340, 900
HOSTILE = "</script><img src=x onerror=\"document.title='FORGED'\"><!--<script>"


def start_browser():
    options = webdriver.ChromeOptions()
    # Chromium has no sandbox for root, and the pages are our own. It may look up no host.
    for flag in ("--headless", "--no-sandbox", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def resize(width, height):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def visit(page, scheme="light", width=WIDTH):
    resize(width, HEIGHT)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get(page.resolve().as_uri())


def take_screenshots(page):
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    for scheme in ("light", "dark"):
        visit(page, scheme)
        resize(WIDTH, browser.execute_script("return document.documentElement.scrollHeight"))
        browser.save_screenshot(str(SCREENSHOTS / f"{page.stem}-{scheme}.png"))


def fatscope(*arguments):
    command = [os.environ["FATSCOPE"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def find(selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def text(selector):
    return [node.text for node in find(selector)]


def press(*keys):
    for key in keys:
        browser.switch_to.active_element.send_keys(key)


def tab_to(selector):
    for _ in range(40):
        press(Keys.TAB)
        if browser.execute_script("return document.activeElement.matches(arguments[0])", selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


class Report(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.old = self.wheel("demo-1.0-py3-none-any.whl", "libdemo.so")
        self.new = self.wheel("demo-2.0-py3-none-any.whl", "libdemo-next.so")
        browser.get_log("performance")

    def tearDown(self):
        self.assertEqual(browser.get_log("browser"), [])

    def wheel(self, name, library):
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as wheel:
            wheel.write(FIXTURES / library, "demo/libdemo.so")
        return self.folder / name

    def show(self, *arguments, **how):
        page = self.folder / "demo.html"
        fatscope("report", "-o", page, *arguments)
        visit(page, **how)
        return page

    def test_it_fetches_nothing(self):
        page = self.show(self.new, "--baseline", self.old)
        events = [json.loads(line["message"])["message"] for line in browser.get_log("performance")]
        asked = {e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"}
        self.assertEqual({url for url in asked if not url.startswith("data:")}, {page.resolve().as_uri()})

    def test_the_matrix_gives_the_verdicts_of_check(self):
        self.show(self.old)
        builds = json.loads(fatscope("check", "--json", "--gpu", "all", self.old))["builds"]
        labels = [cell.get_attribute("aria-label").split()[-2:] for cell in find(".cell")]
        self.assertEqual(labels, [[build["gpu"] + ":", build["verdict"]] for build in builds])

    def test_arrows_move_through_the_matrix_and_show_reasons(self):
        self.show(self.new, "--baseline", self.old)
        tab_to(".cell")
        self.assertRegex(text("#reason")[0], r"(?s)Turing 7\.5.*demo 2\.0 will load.*Driver\s550")
        press(Keys.LEFT)
        self.assertRegex(text("#reason")[0], r"(?s)Volta 7\.0.*will not load.*no image.*Cure")
        press(Keys.DOWN)
        self.assertIn("demo 1.0", text("#reason")[0])

    def test_the_treemap_zooms_to_a_kernel_and_back(self):
        self.show(self.old)
        tab_to("button.tile")
        press(Keys.ENTER, Keys.ENTER)
        self.assertRegex(" ".join(text("#trail > *")), r"^All libdemo\.so sm_\d+$")
        find("button.tile[title^='demo::axpy']")[0].send_keys(Keys.ENTER)
        self.assertEqual(text("#list-title b"), ["By kernel"])
        names = {name.partition("(")[0] for name in text(".item .name")}
        self.assertEqual(names, {"void demo::axpy<double>", "void demo::axpy<float>"})
        press(Keys.ESCAPE)
        self.assertTrue(browser.switch_to.active_element.get_attribute("title").startswith("demo::axpy:"))
        press(Keys.ESCAPE, Keys.ESCAPE)
        self.assertEqual(text("#trail > *"), ["All"])

    def test_a_tile_has_the_area_of_its_bytes(self):
        self.show(FIXTURES / "libdemo.so")
        find("button.tile")[0].click()
        sizes = json.loads(fatscope("size", "--json", FIXTURES / "libdemo.so"))
        whole = find("#map")[0].rect
        for row in sizes["rows"][:4]:
            tile = find(f"button.tile[title^='{row['name']}:']")[0].rect
            share = tile["width"] * tile["height"] / (whole["width"] * whole["height"])
            self.assertAlmostEqual(share, row["stored_bytes"] / sizes["stored_bytes"], delta=0.01)

    def test_search_finds_a_kernel_in_every_target(self):
        self.show(self.old)
        find("#theme")[0].send_keys("/")
        press("axpy DOUBLE")
        self.assertEqual(text("#list-title b"), ["4 found"])
        self.assertTrue(find(".tile.dimmed"))
        tab_to(".item")
        press(Keys.ENTER)
        self.assertEqual(text("#trail > *")[-1], "demo::axpy")

    def test_the_measure_can_be_changed(self):
        self.show(self.old)
        self.assertEqual(text("#measures [aria-pressed=true]"), ["In the package"])
        find("#measures button")[1].send_keys(Keys.SPACE)
        self.assertEqual(text("#list-title span"), ["20.5 KiB · 100%"])

    def test_a_baseline_shows_what_changed(self):
        self.show(self.new, "--baseline", self.old)
        for change in (r"GPUs lost\sKepler 3\.5, Kepler 3\.7", r"sm_35\s*removed", r"clamp\s*added"):
            self.assertRegex(text("#changes")[0], change)
        self.assertRegex(text("#coverage")[0], r"1 of 4")
        self.show(self.new)
        self.assertEqual(find("#changes, a[href='#changes']"), [])

    def test_a_snapshot_without_kernels_says_so(self):
        saved = self.folder / "saved"
        fatscope("snapshot", "-o", saved, self.old)
        self.show(saved, "--baseline", saved)
        self.assertIn("saved without its kernels", text("#map-note")[0])
        self.assertIn("Templates are not compared", text("#changes")[0])

    def test_damage_is_shown_first_and_gives_no_yes(self):
        cut = self.folder / "cut.so"
        cut.write_bytes((FIXTURES / "libdemo.so").read_bytes()[:9000])
        self.show(cut)
        self.assertRegex(text("#problems")[0], r"(?s)^Incomplete.*cut\.so")
        self.assertEqual(find(".cell.native, .cell.jit"), [])

    def test_a_build_without_kernels_has_no_matrix(self):
        self.show(FIXTURES / "empty.sm_75.cubin")
        self.assertIn("no kernels", text("#matrix")[0])

    def test_names_stay_text(self):
        cubin = (FIXTURES / "scale.sm_75.cubin").read_bytes().replace(b"scale", b"<img>")
        with zipfile.ZipFile(self.folder / "evil.zip", "w") as package:
            package.writestr(HOSTILE + ".cubin", cubin)
            package.writestr(HOSTILE + ".so", (FIXTURES / "libdemo.so").read_bytes()[:9000])
        self.show(self.folder / "evil.zip", "--baseline", self.old)
        self.assertIn(HOSTILE, text("#problems")[0])
        self.assertIn("<img src=x", text("#coverage")[0])
        find("#search")[0].send_keys("<img>")
        self.assertIn("<img>", text("#list")[0])
        self.assertEqual((len(find("img")), len(find("script"))), (0, 2))

    def test_light_and_dark_follow_the_system_and_the_button(self):
        def background():
            return find("body")[0].value_of_css_property("background-color")

        take_screenshots(self.show(self.new, "--baseline", self.old))
        dark = background()
        self.show(self.new)
        self.assertNotEqual(background(), dark)
        find("#theme")[0].send_keys(Keys.ENTER)
        self.assertEqual(background(), dark)

    def test_a_phone_does_not_scroll_sideways(self):
        self.show(self.new, "--baseline", self.old, width=390)
        self.assertEqual(browser.execute_script("return document.documentElement.scrollWidth"), 390)


def main():
    for page in sys.argv[2:]:
        take_screenshots(pathlib.Path(page))
    if sys.argv[2:]:
        return 0
    result = unittest.main(argv=sys.argv[:1], exit=False).result
    failed = len({test.id() for test, _ in result.failures + result.errors})
    print(f"{result.testsRun - failed} passed, {failed} failed")
    return failed


if __name__ == "__main__":
    with start_browser() as browser:
        sys.exit(main())
