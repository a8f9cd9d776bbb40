"""Reads and works publish-report's page in a browser."""

import struct
import zlib
from pathlib import Path

import pytest

import browser
from publishing import publish

ENTER, TAB, LEFT = "\ue007", "\ue004", "\ue012"


def png(width, height):
    def chunk(kind, body):
        return (struct.pack(">I", len(body)) + kind + body +
                struct.pack(">I", zlib.crc32(kind + body)))

    return (b"\x89PNG\r\n\x1a\n" +
            chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)) +
            chunk(b"IDAT", zlib.compress(bytes((width + 1) * height))) + chunk(b"IEND", b""))


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script
        self.opened = 0

    def open(self, records, *args, view=None, **screen):
        self.opened += 1
        self.path = Path(f"page{self.opened}.html").resolve()
        publish(records, "--html", self.path, *args)
        browser.show(self.driver, self.path.as_uri() + (f"#{view}" if view else ""), **screen)
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.settle()

    def settle(self):
        self.wait_for("document.querySelector('section, .tiles')")
        self.run("window.errors = []; addEventListener('error', e => errors.push(e.message))")

    def wait_for(self, condition):
        self.driver.execute_async_script(
            f"const look = () => ({condition}) ? arguments[0]() : setTimeout(look, 10); look()")

    def travel(self, steps):
        """Goes back or forward, as the browser's buttons do."""
        self.driver.execute_async_script(
            "addEventListener('popstate', () => arguments[1](), {once: true});"
            "history.go(arguments[0])", steps)

    def each(self, selector, expression="e.textContent"):
        return self.run(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def words(self, selector):
        """The text of each element as it is seen, on one line."""
        return [" ".join(text.split()) for text in self.each(selector, "e.innerText")]

    def facts(self, selector):
        """The facts of each open test in a list, by its id."""
        tests = self.each(f"{selector} details:has(> .body > dl)", """[
            e.querySelector('.main > span > :first-child').textContent,
            [...e.querySelectorAll('dt')].map(dt => [dt.innerText, dt.nextSibling.innerText])]""")
        return {id: {name: " ".join(text.split()) for name, text in facts} for id, facts in tests}

    def in_sight(self, selector):
        return self.each(selector, """e.contains(document.elementFromPoint(
            e.getBoundingClientRect().left + 20, e.getBoundingClientRect().top + 5))""") == [True]

    def click(self, selector):
        element = self.driver.find_element("css selector", selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def press(self, keys):
        self.driver.switch_to.active_element.send_keys(keys)

    def search(self, words):
        self.click("#search")
        self.press(words)

    def focused(self):
        return self.run("return document.activeElement.textContent")

    def tab_to(self, text):
        for _ in range(60):
            self.press(TAB)
            if text in self.focused():
                return
        pytest.fail(f"the keyboard does not reach {text}")

    def unfold(self):
        """Opens every fold, and those that this draws."""
        while self.each("details:not([open])", "(e.open = true, e.ontoggle?.(), 1)"):
            pass

    def found(self):
        return self.each("#results > .rows > details > summary code")
