"""Headless Chromium for local files, kept off the network."""

import os

from harness import found_or_skip, need

# No name resolves, so nothing that the flags above it miss can leave the machine either.
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--disable-default-apps", "--disable-extensions", "--no-first-run", "--no-pings",
           "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]


def start():
    """A selenium driver; the caller calls quit(). Without the programs, the test is skipped."""
    try:
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service
    except ImportError:
        found_or_skip(None, "selenium")
    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium")
    # Chromium's sandbox refuses to run as root.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", *OFFLINE, *as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(need("chromedriver")), options=options)


def emulate(driver, scheme="light", width=1200, height=800):
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                           {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                           {"width": width, "height": height, "deviceScaleFactor": 1,
                            "mobile": False})
