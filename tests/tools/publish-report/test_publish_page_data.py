"""What publish-report --html puts into the page, read without a browser."""

import base64
import gzip
import json
import os
import re
import tarfile
from pathlib import Path

from harness import write
from page_driver import png
from publishing import judged, publish, verdict_of


def data_of(*records):
    publish(judged(*records), "--html", "page.html")
    [text] = re.findall(r'(?s)<script id="data"[^>]*>(.*?)</script>', Path("page.html").read_text())
    return json.loads(text if text[0] == "{" else
                      gzip.decompress(base64.b64decode(text, validate=True)))


def shown(*files):
    """The bytes of each attachment's image, or None."""
    data = data_of(verdict_of("t", tries=[{"status": "failed", "attachments": files}]))
    [[test]] = data["groups"]
    addresses = [data["images"][file["image"]] if "image" in file else ""
                 for file in test["tries"][0]["attachments"]]
    return [base64.b64decode(each.partition(",")[2]) or None for each in addresses]


def saved(path, content, **fields):
    write(path, content)
    return {"name": path, "path": path, "bytes": len(content), **fields}


def test_a_small_page_can_be_searched_and_a_large_one_is_packed_whole():
    for count, is_plain in (10, True), (5000, False):
        ids = [f"</script>é{i}" + "x" * 150 for i in range(count)]
        data = data_of(*(verdict_of(id, "passed") for id in ids))
        assert [test[0] for test in data["quiet"]] == ids
        assert ("é7xxx" in Path("page.html").read_text()) == is_plain


def test_an_image_is_shown_only_if_it_is_the_one_that_was_found():
    image = png(2, 2)
    os.mkfifo("pipe.png")
    assert shown(saved("a.PNG", image), saved("b.jpg", b"\xff\xd8\xff\xe0"),
                 saved("grown.png", image, bytes=10), saved("secret.png", b"TOKEN=1"),
                 saved("key.pem", image), {"path": "gone.png", "bytes": 5},
                 {"path": "pipe.png", "bytes": 5},
                 saved("broken.zip", b"PK\3\4", packed=True, member="a.png")
                 ) == [image, b"\xff\xd8\xff\xe0", *[None] * 6]


def test_images_are_read_from_a_compressed_tar():
    images = {"a.png": png(1, 1), "b.png": png(9, 9)}
    with tarfile.open("run.tgz", "w:gz") as archive:
        for name, content in images.items():
            archive.add(write(name, content), f"./out/{name}")
    assert shown(*({"path": "run.tgz", "packed": True, "member": f"out/{name}",
                    "bytes": len(images[name])} for name in ("b.png", "a.png"))
                 ) == [images["b.png"], images["a.png"]]


def test_images_have_a_limit_in_all_and_one_that_is_named_twice_counts_once():
    files = [saved(f"{i}.png", png(1, 1).ljust(256 * 1024)) for i in range(7)]
    assert [bool(each) for each in shown(files[0], *files)] == [True] * 7 + [False]


def test_no_path_of_the_reporting_machine_gets_in():
    shown(saved("runner-temp/a.png", png(1, 1), name="a.png"))
    assert "runner-temp" not in Path("page.html").read_text()
