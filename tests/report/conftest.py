import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A tab on which a script's error or a dialog fails the test."""
    tab, surprises = browser.new_page(), []
    for event in ("pageerror", "dialog"):
        tab.on(event, lambda surprise: surprises.append(surprise))
    yield tab
    tab.close()
    assert surprises == []
