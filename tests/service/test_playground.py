"""The playground, in a real browser. Set PLYWARD_SCREENSHOTS to a folder to keep pictures."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.harness import Server

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser(needs):
    needs("chromium")
    expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        options = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=options)


@pytest.fixture(params=[1200, 360], ids=["desk", "phone"])
def page(browser, server, request):
    """Fails on a script's error, a request to another place, or a page wider than its window."""
    size, faults = {"width": request.param, "height": 860}, []
    page = browser.new_page(viewport=size, reduced_motion="reduce")
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
    page.goto(server.url)
    yield page
    assert not faults
    assert page.evaluate("document.documentElement.scrollWidth") <= request.param
    page.close()


def photograph(page, name):
    if folder := os.environ.get("PLYWARD_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}-{page.viewport_size['width']}.png", full_page=True)


def test_a_game_by_keyboard_with_a_hint_a_tree_and_undo(page):
    stones = page.locator('#board button:not([data-stone="."])')
    expect(page.locator("#turn")).to_have_text("Your move.")
    page.locator('#board [tabindex="0"]').focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(stones).to_have_count(2)
    assert page.locator('#board [data-stone="X"]').get_attribute("value") == "4"
    page.get_by_text("Hint", exact=True).click()
    expect(page.locator("#board output.best")).to_have_text(re.compile(r"\d+%"))
    page.get_by_text("Show the tree").click()
    expect(page.locator("#tree")).to_contain_text("cut off")
    page.get_by_label("Algorithm").select_option("UCT")
    page.get_by_text("Show the tree").click()
    expect(page.locator("#tree mark")).to_have_count(4)
    photograph(page, "tree")
    page.get_by_text("Undo").click()
    expect(stones).to_have_count(0)


def test_every_game_can_be_played(page, client):
    clicks = {"chess": ["e2", "e4"], "connect4": ["4"], "go": ["E5"], "othello": ["d3"]}
    for game in (game.name for game in client.capabilities().games):
        page.locator("[name=game]").select_option(game)
        expect(page.locator("#board")).to_have_attribute("data-game", game)
        for cell in clicks.get(game, ["b2"]):
            page.locator(f'#board [value="{cell}"]').first.click()
        expect(page.locator("#turn")).to_contain_text("Plyward played")
        page.get_by_text("Hint", exact=True).click()
        expect(page.locator("#candidates")).to_contain_text("Your chances")
        photograph(page, game)


def test_a_race_and_its_command(page, needs):
    needs("curl")
    page.get_by_role("link", name="Minimise").click()
    expect(page.locator("#race-state")).to_contain_text("wins")
    photograph(page, "contours")
    formula, command = page.locator("[name=formula]"), page.locator("#request pre")
    formula.fill("<b>'$(x)")
    formula.press("Enter")
    expect(page.locator("#error")).to_contain_text("column")
    formula.fill("(x-3)^2 + 1")
    formula.press("Enter")
    expect(page.locator("#race-state")).to_contain_text(re.compile(r": 1(\.0\d*)? at x = [23]"))
    photograph(page, "curve")
    lines = subprocess.check_output(["sh", "-c", command.text_content()]).splitlines()
    assert json.loads(lines[0])["point"]["x"] == pytest.approx(3, abs=0.03)


def test_walls_change_the_path(page):
    page.get_by_role("link", name="Find a path").click()
    state = page.locator("#path-state")
    expect(state).to_contain_text("The shortest path")
    photograph(page, "paths")
    page.get_by_text("Clear").click()
    page.get_by_label("Diagonals").uncheck()
    expect(state).to_contain_text("costs 27.")
    page.locator("#maze").focus()
    ring = "Up * Right Down * Down Left * Left Up *".split()  # noqa: SIM905
    for key in ring:
        page.keyboard.press("Space" if key == "*" else f"Arrow{key}")
    expect(state).to_have_text("There is no path. A* expanded 1 cells.")


def test_the_page_asks_for_a_token(browser):
    with Server("--workers=1", "--games=tictactoe", env={"PLYWARD_TOKEN": "sesame"}) as server:
        page = browser.new_page()
        page.goto(server.url)
        page.get_by_label("This server needs a token").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator("#turn")).to_have_text("Your move.")
        assert "sesame" not in page.locator("#request pre").text_content()
