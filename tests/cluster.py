"""A Slurm of one node on loopback, with its own configuration, ports and munge socket."""

import getpass
import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

CONFIGURATION = """
ClusterName=loopback
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmctldDebug=error
SlurmdDebug=error
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=localhost NodeAddr={address} CPUs=4
PartitionName=main Nodes=node Default=YES
"""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not come about in time"
        time.sleep(0.1)


class Cluster:
    def __init__(self, folder):
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def call(self, *command, check=True):
        env = os.environ | self.env
        return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=check, timeout=60).stdout

    def queue(self):
        return self.call("squeue", "--noheader", "--array", "--format=%i").split()

    def drain(self):
        wait_until(lambda: not self.queue())


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@contextmanager
def daemon(name, *arguments, env):
    process = subprocess.Popen([f"/usr/sbin/{name}", *arguments], env=os.environ | env)
    try:
        yield
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def loopback_cluster():
    with ExitStack() as stack:
        # Not under pytest's folder: a socket's path must be short, and munge wants everyone able to reach it.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        folder.chmod(0o755)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        # Slurm listens on every address, or on that of the host's name, which Debian puts on loopback.
        address = socket.gethostbyname(socket.gethostname())
        settings = CONFIGURATION.format(folder=folder, address=address, ports=free_ports(), user=getpass.getuser())
        (folder / "slurm.conf").write_text(settings)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        cluster = Cluster(folder)
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        stack.enter_context(daemon("munged", "--foreground", f"--socket={folder}/munge.socket", *files, env={}))
        wait_until((folder / "munge.socket").exists, 30)
        stack.enter_context(daemon("slurmctld", "-D", env=cluster.env))
        stack.enter_context(daemon("slurmd", "-D", "-N", "node", env=cluster.env))
        wait_until(lambda: cluster.call("sinfo", "--noheader", "--format=%t", check=False).strip() == "idle", 30)
        try:
            yield cluster
        finally:
            cluster.call("scancel", "--partition=main")
            cluster.drain()
