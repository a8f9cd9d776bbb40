"""What the tests of fetch-artifacts share."""

import ssl
import subprocess
from pathlib import Path

import harness
from github_standin import zip_of


def junit(**tests):
    """A report, from test names and whether each passed."""
    cases = "".join(f'<testcase classname="pkg.T" name="{name}">'
                    f'{"" if passed else "<failure message=%r/>" % "boom"}</testcase>'
                    for name, passed in tests.items())
    return f'<testsuite name="suite">{cases}</testsuite>'


def report_zip(**tests):
    return zip_of({"junit.xml": junit(**tests)})


def add_artifacts(run, *names, **options):
    """Each holds one passing test of its own name."""
    return [run.add_artifact(name, report_zip(**{name: True}), **options) for name in names]


def add_example_run(github):
    """examples/run, as GitHub would hold it."""
    run = github.add_run(attempts=2)
    for folder in sorted((harness.ROOT / "examples/run").iterdir()):
        name, attempt = folder.name.split("-attempt-")
        run.add_artifact(name, zip_of({each.name: each.read_bytes() for each in folder.iterdir()}),
                         attempt=int(attempt))
    return run


def fetch(run, *args, env=None, **options):
    """Runs fetch-artifacts as a step of a stand-in's run."""
    return harness.run("fetch-artifacts", *args, env={**run.github.env(run), **(env or {})},
                       **options)


def start(run, *args):
    """The same, left running. Use it in a `with`."""
    return subprocess.Popen([harness.BIN / "fetch-artifacts", *args], stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, env=harness.environment(run.github.env(run)))


def tally(env, options=""):
    """Runs the main pipeline, with options for fetch-artifacts."""
    return harness.shell(f"fetch-artifacts {options} | unzip-reports | merge-junit | flaky-tally",
                         env=env)


def verdicts(result):
    return {test["name"]: test["verdict"] for test in result.of("test")}


def shown(result, *fields):
    """Each artifact's name; given fields, a tuple with those too."""
    return [(each["name"], *map(each.get, fields)) if fields else each["name"]
            for each in result.of("artifact")]


def saved(artifact):
    return Path(artifact["path"]).read_bytes()


def files_under(folder):
    return sorted(path.name for path in Path(folder).rglob("*") if path.is_file())


def own_certificate(path):
    """Makes a certificate for loopback at path, and gives a server's context for it."""
    key = f"{path}.key"
    subprocess.run([harness.need("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", key, "-out", path,
                    "-subj", "/CN=standin", "-addext", "subjectAltName=IP:127.0.0.1"],
                   check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key)
    return context
