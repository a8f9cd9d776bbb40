"""probe-runner, with stand-ins for the programs that it asks."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from harness import run, write
from running import Report, is_alive, run_pytest, started, wait_for_line, write_program, write_tests

NVIDIA = "WARNING: infoROM is corrupted\nNVIDIA A100, 8.0\nNVIDIA A100, 8.0\nNVIDIA H100, 9.0"
ROCMINFO = """\
Agent 1
  Name:                    AMD EPYC 7763
Agent 2
  Name:                    gfx90a
  Marketing Name:          AMD Instinct MI210
      Name:                    amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-
Agent 3
  Name:                    gfx90a
"""


def probe(*args, prints=None, env=None, **how):
    """Probes a machine whose only programs are the shell's helpers and those that print this."""
    os.makedirs("bin", exist_ok=True)
    for name in {"sh", "cat", "sleep"} - set(os.listdir("bin")):
        os.symlink(shutil.which(name), f"bin/{name}")
    for name, output in (prints or {}).items():
        write_program(f"bin/{name}", f"cat <<'END'\n{output}\nEND")
    return run("probe-runner", *args, env={"PATH": Path("bin").resolve(), **(env or {})}, **how)


def found(result):
    """Each capability as (count, value), or as the reason why it is absent."""
    assert result.status == 0, result
    return {each["name"]: (each.get("count"), each.get("value")) if each["present"]
            else each["reason"] for each in result.of("capability")}


def test_a_bare_machine_has_cpus_and_memory_and_a_reason_for_all_else():
    capabilities = found(probe())
    assert list(capabilities) == ["cpus", "memory", "gpu", "nvidia", "amd", "mpi", "ucx", "perf",
                                  "ptrace", "python"]
    assert 1 <= capabilities["cpus"][0] <= len(os.sched_getaffinity(0))
    assert 0 < capabilities["memory"][0] <= os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert capabilities["nvidia"] == "nvidia-smi was not found"
    assert capabilities["mpi"] == "mpirun was not found"


def test_cpus_follow_the_affinity():
    one = {min(os.sched_getaffinity(0))}
    assert found(probe("cpus", preexec_fn=lambda: os.sched_setaffinity(0, one)))["cpus"][0] == 1


def test_gpus_have_a_count_and_architectures():
    result = probe("gpu", "nvidia", "amd", prints={"nvidia-smi": NVIDIA, "rocminfo": ROCMINFO})
    assert found(result) == {"gpu": (5, "sm_80,sm_90,gfx90a"), "nvidia": (3, "sm_80,sm_90"),
                             "amd": (2, "gfx90a")}


@pytest.mark.parametrize("visible, count", [("0,2", 2), ("GPU-8932f937", 1), ("0,-1,2", 1),
                                            ("0,1,2,3,4", 3), ("", 0), ("-1", 0), ("3", 0),
                                            ("NoDevFiles", 0)])
def test_hidden_gpus_do_not_count(visible, count):
    record = probe("nvidia", prints={"nvidia-smi": NVIDIA},
                   env={"CUDA_VISIBLE_DEVICES": visible}).one("capability")
    assert (record["count"], record["present"]) == (count, count > 0)
    assert count or record["reason"] == "CUDA_VISIBLE_DEVICES hides every GPU"


def test_an_old_driver_still_counts_its_gpus():
    write_program("bin/nvidia-smi", 'test "$1" = -L || exit 2; echo "GPU 0: K80 (UUID: GPU-1f)"')
    assert found(probe("nvidia")) == {"nvidia": (1, None)}


def test_a_dead_driver_is_the_reason():
    write_program("bin/nvidia-smi", "echo; echo 'NVIDIA-SMI has failed'; echo more; exit 9")
    assert found(probe("nvidia")) == {"nvidia": "nvidia-smi exited with 9: NVIDIA-SMI has failed"}


@pytest.mark.parametrize("name, program, output, value", [
    ("mpi", "mpirun", "mpirun (Open MPI) 4.1.4\n\nReport bugs", "Open MPI 4.1.4"),
    ("mpi", "mpiexec", "HYDRA build details:\n    Version:   4.0.2", "MPICH 4.0.2"),
    ("mpi", "mpirun", "Intel(R) MPI Library for Linux* OS, Version 2021.10 Build 20230619",
     "Intel MPI 2021.10"),
    ("mpi", "mpirun", "Another MPI\nby somebody", "Another MPI"),
    ("ucx", "ucx_info", "# Library version: 1.15.0\n# Library path: /lib/libucs.so.0", "1.15.0"),
    ("python", "python", "Python 2.7.18", "2.7.18"),
    ("python3.13", "python3.13", "Python 3.13.1", "3.13.1"),
])
def test_versions(name, program, output, value):
    assert found(probe(name, prints={program: output})) == {name: (None, value)}


def test_every_python_on_the_path_is_listed():
    capabilities = found(probe(prints={"python3.9": "Python 3.9.2", "python3.9-config": ""}))
    assert [name for name in capabilities if "3" in name] == ["python3.9"]
    real = found(run("probe-runner", "python", env={"PATH": Path(sys.executable).parent}))
    assert real["python"][1].startswith("3.")


@pytest.mark.parametrize("command, patterns, expected", [
    ("echo ' 4 seats '; echo more", [], (None, "4 seats")),
    ("echo sorry >&2; exit 1", [], "the command exited with 1: sorry"),
    ("echo ready; exit 1", ["--pass-regex", "x=re+ady"], (None, "ready")),
    ("echo busy", ["--pass-regex", "x=ready"], "the output does not match 'ready'"),
    ("echo ready; echo ECC", ["--pass-regex", "x=ready", "--fail-regex", "x=^ECC$"],
     "the output matches '^ECC$'"),
    ("echo ready; kill -KILL $$", ["--pass-regex", "x=ready"],
     "the command was killed by SIGKILL: ready"),
    ("printf 'a\\377\\0b'", [], (None, "a\ufffd")),
])
def test_a_probe_of_ones_own(command, patterns, expected):
    assert found(probe("--probe", f"x={command}", *patterns, "x")) == {"x": expected}


def test_a_missing_program_does_not_pass_by_its_own_name():
    assert "exited with 127" in found(probe("--probe", "x=tpu", "--pass-regex", "x=tpu", "x"))["x"]


def test_a_probe_replaces_the_built_in_one():
    assert found(probe("--probe", "nvidia=echo sm_1", "gpu", "unknown")) == {
        "gpu": (1, "sm_1"), "unknown": "there is no probe of that name"}


def test_a_name_that_nothing_probes_for_is_pointed_out():
    result = probe("--probe", "licence=:", "--marker", "m=license", "--require", "memroy")
    assert [(each["kind"], each["message"].split()[-1]) for each in result.of("problem")] == [
        ("unknown-capability", "'licence'?"), ("unknown-capability", "'memory'?")]
    assert probe("gpus").problems("warning") == ["unknown-capability"]
    assert probe("--marker", "m=python3.999").problems() == []


def test_probes_run_side_by_side():
    os.mkfifo("meet")
    assert found(probe("--probe", "a=cat meet", "--probe", "b=echo met >meet", "a", "b")) == {
        "a": (None, "met"), "b": (None, None)}


def test_hung_and_endless_probes_are_absent_and_killed():
    write_program("bin/mpirun", "sleep 300 & echo $! >pid; wait")
    result = probe("--timeout", "1", "--probe", "x=cat /dev/zero", "mpi", "x")
    assert found(result) == {"mpi": "mpirun timed out after 1.0s",
                             "x": "the command timed out after 1.0s"}
    assert not is_alive(Path("pid").read_text())


def test_a_cancellation_ends_the_probes():
    with started("probe-runner", "--probe", "x=sleep 300 & echo $! >pid; wait", "x") as process:
        pid = wait_for_line("pid")
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert not is_alive(pid)


def test_pytest_takes_the_marker_expression():
    expression = probe("--markers", "--marker", "huge=memory>=9000T", "--probe", "tpu=exit 1",
                       "--probe", "disk=:", prints={"nvidia-smi": "NVIDIA T4, 7.5"}).text
    markers = ["gpu", "cuda", "disk", "multi_gpu", "mpi", "huge", "tpu"]
    write_tests("".join(f"@pytest.mark.{name}\ndef test_{name}(): pass\n" for name in markers))
    assert run_pytest("-m", expression.strip()).status == 0
    assert [name for name, _ in Report().results] == ["test_gpu", "test_cuda", "test_disk"]
    assert probe("--markers", "cpus").text == "\n"


def test_step_outputs():
    write("outputs", "")
    probe("nvidia", "mpi", "python3.9", prints={"nvidia-smi": NVIDIA, "python3.9": "Python 3.9.2"},
          env={"GITHUB_OUTPUT": "outputs"})
    assert Path("outputs").read_text().splitlines() == [
        "nvidia=true", "nvidia-count=3", "nvidia-value=sm_80,sm_90",
        "mpi=false", "mpi-count=0", "mpi-value=",
        "python3_9=true", "python3_9-count=1", "python3_9-value=3.9.2", "markers=not mpi"]


def test_require_is_a_gate():
    result = probe("--require", "gpu>=3", "--require", "gpu>=4", prints={"nvidia-smi": NVIDIA})
    assert result.status == 1
    assert result.one("gate")["message"] == "this job needs gpu>=4: this machine has 3"


def test_the_table_for_people():
    result = probe("--format", "text", "nvidia", "mpi", prints={"nvidia-smi": NVIDIA})
    assert [" ".join(line.split()) for line in result.text.splitlines()] == [
        "Capability Present Count Details", "nvidia yes 3 sm_80,sm_90",
        "mpi no mpirun was not found"]


def test_a_full_disk_is_an_error():
    assert probe("cpus", env={"GITHUB_OUTPUT": "/dev/full"}).problems("error") == ["write-failed"]
    with open("/dev/full", "wb") as full:
        assert probe("cpus", stdout=full).status == 3


@pytest.mark.parametrize("args, why", [
    (["--probe", "true"], "NAME=COMMAND"),
    (["--probe", "x=a", "--probe", "x=b"], "given twice"),
    ([f"--probe=p{number}=:" for number in range(257)], "at most 256"),
    (["--pass-regex", "x=a"], "no --probe is named 'x'"),
    (["--probe", "x=:", "--fail-regex", "x=["], "not a regular expression"),
    (["--marker", "m=gpu>2"], "not a need"),
    (["--require", "gpu", "cpus"], "not among the operands"),
    (["--timeout", "11"], "--timeout"),
    (["two words"], "not the name of a capability"),
])
def test_wrong_usage(args, why):
    result = probe(*args)
    assert result.status == 2 and why in result.stderr
