"""Headless Chromium and Firefox for local files, kept off the network."""

import os
from pathlib import Path

from harness import found_or_skip, need

# No name resolves, so nothing that the flags above it miss can leave the machine either.
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--disable-default-apps", "--disable-extensions", "--no-first-run", "--no-pings",
           "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
FIREFOX_OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
                   "network.captive-portal-service.enabled": False,
                   "network.connectivity-service.enabled": False,
                   "dom.push.connection.enabled": False, "app.normandy.enabled": False,
                   "media.gmp-manager.updateEnabled": False}
WIDTH, HEIGHT = 1200, 800


def start_chromium(webdriver):
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium")
    # Chromium's sandbox refuses to run as root.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", *OFFLINE, *as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(need("chromedriver")), options=options)


def start_firefox(webdriver):
    from selenium.webdriver.firefox.service import Service

    options = webdriver.FirefoxOptions()
    options.binary_location = need("firefox-esr")
    for flag in ["--headless", f"--width={WIDTH}", f"--height={HEIGHT}"]:
        options.add_argument(flag)
    for name, value in {**FIREFOX_OFFLINE, "dom.ipc.processPrelaunch.enabled": False}.items():
        options.set_preference(name, value)
    return webdriver.Firefox(service=Service(need("geckodriver"), log_path=os.devnull),
                             options=options)


BROWSERS = {"chromium": start_chromium, "firefox": start_firefox}


def start(name):
    """A selenium driver; the caller calls quit(). Without the programs, the test is skipped."""
    try:
        from selenium import webdriver
    except ImportError:
        found_or_skip(None, "selenium")
    return BROWSERS[name](webdriver)


def show(driver, url, scheme="light", width=WIDTH):
    """Opens a page as a screen of that width and theme would."""
    if driver.name != "firefox":
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                               {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False})
    elif (scheme, width) != ("light", WIDTH):
        # Firefox has no such commands, but a frame hands both on to its page.
        frame = Path("frame.html").resolve()
        frame.write_text(f'<iframe src="{url}" style="color-scheme: {scheme}; width: {width}px; '
                         'height: 95vh; border: 0"></iframe>')
        driver.get(frame.as_uri())
        driver.switch_to.frame(0)
        return
    driver.get(url)


def complaints(driver):
    """What the console got since the last call. Firefox's driver does not tell."""
    return [] if driver.name == "firefox" else driver.get_log("browser")
